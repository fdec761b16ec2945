//! OpenShift on the user's CloudFormation stacks. The cluster owns only its zone and what its operators make.

use super::{Builder, Install, Site};
use crate::aws::Stage;
use crate::aws::world::Key;

const STACK_NAME: &str = "aws:cloudformation:stack-name";

impl Install<'_> {
    pub(super) fn upi(&mut self) {
        self.borrow_network(&[(STACK_NAME, &self.named("network"))]);
        self.share_subnets();
        let (vpc, security) = (self.vpc(), self.named("security"));
        let group = self.stack("security").group(&format!("{security}-MasterSecurityGroup"), vpc);
        let profile = self.stack("security").role_and_profile(&format!("{security}-MasterIamRole"), &[]);
        let site = self.site_around(group);
        if self.spec.stage != Stage::Abandoned {
            self.control_plane_stack(&[site.private[0], group, profile]);
        }
        self.infrastructure_stack(&site);
        self.operators(&site);
    }

    /// A builder of what belongs to the stack whose name is the infra ID and this suffix.
    fn stack(&mut self, suffix: &str) -> Builder<'_> {
        let tags = [(STACK_NAME.to_owned(), self.named(suffix))].into();
        Builder { tags, ..self.builder.foreign() }
    }

    fn control_plane_stack(&mut self, links: &[Key]) {
        let (key, stack) = (self.cluster.tag_key(), self.named("control-plane"));
        for _ in 0..3 {
            // The stack's tags do not reach a machine's root volume.
            let machine = self.builder.foreign().instance("", links);
            self.builder.world[machine].tag(&key, "shared").tag(STACK_NAME, &stack);
            self.cluster.masters.push(self.builder.id(machine));
        }
    }

    /// The API's balancers and records, and the private zone, which is both the stack's and the cluster's.
    fn infrastructure_stack(&mut self, site: &Site) {
        let [internal, external] = ["int", "ext"].map(|side| format!("net/{}", self.named(side)));
        let internal = self.stack("infra").balancer(&internal, "internal", &site.private, &[]);
        let external = self.stack("infra").balancer(&external, "internet-facing", &site.public, &[]);
        let (public, private) = (self.builder.public_zone(&self.spec.base_domain), self.private_zone(site));
        let (stack, domain) = (self.named("infra"), self.spec.domain());
        self.builder.world[private].tag(STACK_NAME, &stack);
        self.builder.foreign().alias(public, &format!("api.{domain}"), "A", external, "");
        self.builder.alias(private, &format!("api.{domain}"), "A", internal, "");
        self.builder.alias(private, &format!("api-int.{domain}"), "A", internal, "");
        self.cluster.public_zone = self.builder.id(public);
        self.cluster.private_zone = self.builder.id(private);
    }
}
