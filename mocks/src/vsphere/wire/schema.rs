//! Which elements a SOAP request may have, and in which order.

use super::Element;

/// The children of each element, by the end of its path. `?`, `*` and `+` count as in a regular expression, and `:T`
/// is the `xsi:type` that the child must have.
const CHILDREN: &[(&str, &str)] = &[
    ("Login", "_this userName password locale?"),
    ("CreateContainerView", "_this container type* recursive"),
    ("RetrievePropertiesEx", "_this specSet+ options"),
    ("specSet", "propSet+ objectSet+ reportMissingObjectsInResults?"),
    ("propSet", "type all? pathSet*"),
    ("objectSet", "obj skip? selectSet:TraversalSpec*"),
    ("selectSet", "name? type path skip?"),
    ("options", "maxObjects?"),
    ("ContinueRetrievePropertiesEx", "_this token"),
    ("ReconfigVM_Task", "_this spec"),
    ("ReconfigVM_Task/spec", "deviceChange+"),
    ("deviceChange", "operation fileOperation? device:VirtualDisk"),
    ("device", "key controllerKey? unitNumber? capacityInKB capacityInBytes?"),
    ("ReconfigureComputeResource_Task", "_this spec:ClusterConfigSpecEx modify"),
    ("ReconfigureComputeResource_Task/spec", "rulesSpec* groupSpec*"),
    ("rulesSpec", "operation removeKey:int"),
    ("groupSpec", "operation removeKey:string"),
    ("AddCustomFieldDef", "_this name moType?"),
    ("SetField", "_this entity key value"),
    ("FetchUserPrivilegeOnEntities", "_this entities+ userName"),
    ("CnsQueryVolume", "_this filter"),
    ("CnsQueryAllVolume", "_this filter"),
    ("filter", "volumeIds* names* containerClusterIds* storagePolicyId? cursor?"),
    ("cursor", "offset limit totalRecords?"),
    ("CnsDeleteVolume", "_this volumeIds deleteDisk"),
    ("volumeIds", "id"),
    ("CnsUpdateVolumeMetadata", "_this updateSpecs"),
    ("updateSpecs", "volumeId metadata"),
    ("volumeId", "id"),
    ("metadata", "containerCluster entityMetadata:CnsKubernetesEntityMetadata* containerClusterArray*"),
    ("containerCluster", "clusterType clusterId vSphereUser"),
    ("containerClusterArray", "clusterType clusterId vSphereUser"),
    ("entityMetadata", "entityName labels* delete? clusterId? entityType namespace?"),
    ("labels", "key value"),
    ("PbmQueryProfile", "_this resourceType profileCategory?"),
    ("PbmQueryProfile/resourceType", "resourceType"),
    ("PbmRetrieveContent", "_this profileIds+"),
    ("PbmDelete", "_this profileId+"),
    ("profileIds", "uniqueId"),
    ("profileId", "uniqueId"),
];

/// Says what is wrong with a method's element, if anything.
pub fn check(method: &Element) -> Result<(), String> {
    check_children(method, children_of("", method).unwrap_or("_this"))
}

fn children_of(parent: &str, element: &Element) -> Option<&'static str> {
    let path = format!("{parent}/{}", element.name);
    CHILDREN.iter().find(|(name, _)| *name == path || *name == element.name).map(|(_, children)| *children)
}

fn check_children(element: &Element, expected: &str) -> Result<(), String> {
    let mut children = element.children.iter().peekable();
    for rule in expected.split_whitespace() {
        let (is_optional, may_repeat) = (rule.ends_with(['?', '*']), rule.ends_with(['*', '+']));
        let rule = rule.trim_end_matches(['?', '*', '+']);
        let (name, schema_type) = rule.split_once(':').unwrap_or((rule, ""));
        let mut count = 0;
        while let Some(child) = children.next_if(|child| child.name == name && (count == 0 || may_repeat)) {
            if !schema_type.is_empty() && child.schema_type != schema_type {
                return Err(format!("Element {name} must have the xsi:type {schema_type}"));
            }
            check_children(child, children_of(&element.name, child).unwrap_or_default())?;
            count += 1;
        }
        if count == 0 && !is_optional {
            return Err(format!("Required element {name} of {} is missing or out of order", element.name));
        }
    }
    match children.next() {
        Some(child) => Err(format!("Unexpected element {} in {}", child.name, element.name)),
        None => Ok(()),
    }
}
