//! Systems Manager: parameters, which calls address by name and never by ARN.

use serde_json::{Value, json};

use super::tagging::tag_list;
use super::{Paging, add_tags, encryption_key, json_reply, remove_tags};
use crate::aws::wire::{Failure, Outcome, Reply, Request, unknown_action};
use crate::aws::world::{Key, Resource};
use crate::aws::{Kind, World};

const PAGING: Paging = Paging { token: "NextToken", size: "MaxResults", default: 10, most: 50 };

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    match request.action.as_str() {
        "DescribeParameters" => describe(world, request),
        "DeleteParameter" => {
            let parameter = find(world, request, request.required("Name")?)?;
            world.delete(parameter.ok_or_else(|| Failure::new("ParameterNotFound", ""))?);
            Ok(Reply::Empty)
        }
        "ListTagsForResource" => json_reply(json!({ "TagList": tag_list(&world[tagged(world, request)?].tags) })),
        "AddTagsToResource" => add_tags(world, &[tagged(world, request)?], &request.tags("Tags")?),
        "RemoveTagsFromResource" => remove_tags(world, &[tagged(world, request)?], &request.batch("TagKeys", 50)?),
        action => Err(unknown_action(action)),
    }
}

/// A name with several levels must start with a slash. With one level, the slash makes no difference.
fn find(world: &World, request: &Request, name: &str) -> Outcome<Option<Key>> {
    if name.starts_with("arn:") || (name.contains('/') && !name.starts_with('/')) {
        return Err(Failure::violation("ValidationException", format!("{name} is not the full name of a parameter")));
    }
    let bare = name.trim_start_matches('/');
    let find = |name: &str| world.find(request.place, Kind::Parameter, name);
    Ok(find(bare).or_else(|| find(&format!("/{bare}"))))
}

/// The parameter that a call about tags names.
fn tagged(world: &World, request: &Request) -> Outcome<Key> {
    if request.required("ResourceType")? != "Parameter" {
        return Err(Failure::violation("InvalidResourceType", "Only parameters are simulated"));
    }
    find(world, request, request.required("ResourceId")?)?.ok_or_else(|| Failure::new("InvalidResourceId", ""))
}

/// One filter of a listing, on the name or on one tag. A filter on a tag needs no values.
struct Filter<'r> {
    tag: Option<&'r str>,
    compare: fn(&str, &str) -> bool,
    values: Vec<&'r str>,
}

impl<'r> Filter<'r> {
    fn read(request: &'r Request, path: &str) -> Outcome<Self> {
        let key = request.required(&format!("{path}.Key"))?;
        let (tag, values) = (key.strip_prefix("tag:"), request.list(&format!("{path}.Values")));
        if key.len() > 132 || (tag.is_none() && (key != "Name" || values.is_empty())) {
            return Err(Failure::violation("InvalidFilterKey", format!("The filter {key} is not valid")));
        }
        let compare: fn(&str, &str) -> bool = match request.member(path, "Option").unwrap_or("Equals") {
            "Equals" => |text, value| text == value,
            "BeginsWith" => |text, value| text.starts_with(value),
            "Contains" if tag.is_none() => |text, value| text.contains(value),
            other => return Err(Failure::violation("InvalidFilterOption", format!("{other} is not valid for {key}"))),
        };
        Ok(Self { tag, compare, values })
    }

    fn passes(&self, parameter: &Resource) -> bool {
        let text = match self.tag {
            Some(tag) => parameter.tags.get(tag),
            None => Some(&parameter.name),
        };
        text.is_some_and(|text| self.values.is_empty() || self.values.iter().any(|value| (self.compare)(text, value)))
    }
}

fn describe(world: &mut World, request: &Request) -> Outcome {
    let paths = request.structures("ParameterFilters");
    let filters = paths.iter().map(|path| Filter::read(request, path)).collect::<Outcome<Vec<_>>>()?;
    let passes = |_: &World, parameter: &Resource| filters.iter().all(|filter| filter.passes(parameter));
    let (parameters, next) = PAGING.list(world, request, Kind::Parameter, passes)?;
    let parameters: Value = parameters.into_iter().map(|parameter| render(world, &world[parameter])).collect();
    json_reply(json!({ "Parameters": parameters, "NextToken": next }))
}

fn render(world: &World, parameter: &Resource) -> Value {
    json!({
        "Name": parameter.name,
        "ARN": parameter.id,
        "Type": "SecureString",
        "KeyId": parameter.optional("KeyAlias").or(encryption_key(world, parameter)).unwrap_or("alias/aws/ssm"),
        "LastModifiedDate": parameter.created.as_second(),
        "Version": 1,
    })
}
