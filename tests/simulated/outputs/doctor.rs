//! What `doctor` says of credentials that lack a few permissions.

use super::snapshot::*;
use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_few_permissions_are_missing() {
    pin_both("doctor", async |format: &str| {
        let account = default_account();
        deny(&account.sim, &["ec2:DescribeFlowLogs", "ec2:DeleteNatGateway", "ec2:CreateTags", "sqs:DeleteQueue"]);
        run(&account.sim, &format!("doctor --region us-east-1 {format}")).await
    })
    .await;
}
