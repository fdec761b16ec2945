//! Reads the properties of managed objects through the property collector.

use tagsweep_kit::paging::{self, Page};

use super::xml::{Element, ObjectRef, group, value};
use super::{Category, Client, Fault, Request, Result, Service};

const RETRIEVE: &str = "RetrievePropertiesEx";
/// A virtual machine's devices take some 10 kB, so this bounds a page's size in memory.
const OBJECTS_IN_A_PAGE: usize = 200;

/// The properties to read of one type of object.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub object_type: &'static str,
    pub paths: &'static [&'static str],
}

/// One object, with the properties that were asked for.
pub struct Object(Element);

impl Object {
    pub fn reference(&self) -> ObjectRef {
        self.0.at("obj").map(Element::as_ref_to_object).unwrap_or_default()
    }

    /// A property's value, or `None` if it is unset. One that could not be read is an error, and never unset.
    pub fn get(&self, path: &str) -> Result<Option<&Element>> {
        let is_it = |missing: &&Element| ["", path].contains(&missing.text_at("path"));
        if let Some(missing) = self.0.all("missingSet").find(is_it) {
            return Err(Fault::of_localized(RETRIEVE, missing.at("fault").unwrap_or(missing)));
        }
        Ok(self.0.all("propSet").find(|property| property.text_at("name") == path).and_then(|it| it.at("val")))
    }

    /// The same for text, which is empty if the property is unset.
    pub fn text(&self, path: &str) -> Result<&str> {
        Ok(self.get(path)?.map_or("", |value| &value.text))
    }

    /// The same for a list.
    pub fn items(&self, path: &str) -> Result<&[Element]> {
        Ok(self.get(path)?.map_or(&[], |list| &list.children))
    }

    fn is_gone(&self) -> bool {
        let faults = self.0.all("missingSet").filter_map(|missing| missing.at("fault/fault"));
        faults.into_iter().any(|fault| fault.schema_type == "ManagedObjectNotFound")
    }
}

impl Wanted {
    fn as_element(&self) -> Element {
        let paths = self.paths.iter().map(|path| value("pathSet", path));
        group("propSet", [value("type", self.object_type)].into_iter().chain(paths))
    }
}

impl Client {
    /// What `keep` makes of every object of these types in the vCenter.
    pub async fn read_all<T>(&self, wanted: &[Wanted], keep: impl Fn(Object) -> Result<T> + Sync) -> Result<Vec<T>> {
        let types = wanted.iter().map(|wanted| value("type", wanted.object_type));
        let arguments = [self.managers.root_folder.as_element("container")].into_iter().chain(types);
        let create =
            Request::core("CreateContainerView", &self.managers.views, arguments.chain([value("recursive", true)]));
        let created = self.call(&create).await?;
        let view = created.at("returnval").ok_or_else(|| Fault::incomplete(create.action, "view"))?.as_ref_to_object();

        let into_view =
            group("selectSet", [value("type", "ContainerView"), value("path", "view")]).typed("TraversalSpec");
        let through_view = group("objectSet", [view.as_element("obj"), value("skip", true), into_view]);
        // Missing objects are not passed over here: a view that has died with its session must not seem empty.
        let specification = wanted.iter().map(Wanted::as_element).chain([through_view]).collect();
        let objects = self.retrieve(Service::Core, specification, keep).await;
        // A view that stays goes with the session.
        let _ = self.call(&Request::core("DestroyView", &view, [])).await;
        objects
    }

    /// Reads one object. If it is gone, that is the fault.
    pub async fn read_one(&self, object: &ObjectRef, wanted: Wanted) -> Result<Object> {
        let found = self.read_these(Service::Core, std::slice::from_ref(object), wanted).await?.pop();
        found.ok_or_else(|| Fault::new(Category::NotFound, RETRIEVE, format!("{} is gone", object.id)))
    }

    /// Reads these objects. Those that are gone are left out.
    pub(super) async fn read_these(
        &self,
        service: Service,
        objects: &[ObjectRef],
        wanted: Wanted,
    ) -> Result<Vec<Object>> {
        let object_sets = objects.iter().map(|object| group("objectSet", [object.as_element("obj")]));
        let pass_over_missing = value("reportMissingObjectsInResults", true);
        let specification = [wanted.as_element()].into_iter().chain(object_sets).chain([pass_over_missing]).collect();
        self.retrieve(service, specification, Ok).await
    }

    async fn retrieve<T>(
        &self,
        service: Service,
        specification: Vec<Element>,
        keep: impl Fn(Object) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (collector, specification, keep) = (&self.managers.property_collector, &specification, &keep);
        let fetch = |token: Option<String>| {
            let request = match token {
                Some(token) => {
                    Request::soap(service.clone(), "ContinueRetrievePropertiesEx", collector, [value("token", token)])
                }
                None => {
                    let options = group("options", [value("maxObjects", OBJECTS_IN_A_PAGE)]);
                    Request::soap(
                        service.clone(),
                        RETRIEVE,
                        collector,
                        [group("specSet", specification.clone()), options],
                    )
                }
            };
            async move {
                let result = self.call(&request).await?.children.pop().unwrap_or_default();
                let next = Some(result.text_at("token").to_owned()).filter(|token| !token.is_empty());
                let objects = result.children.into_iter().filter(|child| child.name == "objects").map(Object);
                let items = objects.filter(|object| !object.is_gone()).map(keep).collect::<Result<_>>()?;
                Ok(Page { items, next })
            }
        };
        paging::all_pages(fetch, || Fault::new(Category::Transient, RETRIEVE, "the same page keeps coming back")).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_that_could_not_be_read_is_not_an_empty_list() {
        let denial = group("fault", [group("fault", []).typed("NoPermission")]);
        let folder = Object(group("objects", [group("missingSet", [value("path", "childEntity"), denial])]));
        assert_eq!(folder.items("childEntity").err().unwrap().category, Category::Denied);
        assert!(folder.items("customValue").unwrap().is_empty());
    }
}
