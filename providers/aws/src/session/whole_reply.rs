//! Fails a call whose reply was cut off. The SDK would read the items before the cut as the whole list.

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::AfterDeserializationInterceptorContextRef;
use aws_smithy_runtime_api::client::orchestrator::Metadata;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::ConfigBag;
use xmlparser::{ElementEnd, Token, Tokenizer};

/// Checks each reply once the SDK has read it.
#[derive(Debug)]
pub struct WholeReply;

impl Intercept for WholeReply {
    fn name(&self) -> &'static str {
        "WholeReply"
    }

    fn read_after_deserialization(
        &self,
        context: &AfterDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        settings: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let operation = settings.load::<Metadata>().map_or("", Metadata::name);
        let is_read = ["Describe", "List", "Get"].iter().any(|verb| operation.starts_with(verb));
        let body = String::from_utf8_lossy(context.response().body().bytes().unwrap_or_default());
        let is_cut = match body.trim() {
            "" => is_read,
            // The SDK notices by itself when JSON does not end.
            text => text.starts_with('<') && !closes_its_root(text),
        };
        if is_cut && context.response().status().is_success() { Err("the reply was cut off".into()) } else { Ok(()) }
    }
}

fn closes_its_root(xml: &str) -> bool {
    let mut root = "";
    for token in Tokenizer::from(xml).map_while(Result::ok) {
        match token {
            Token::ElementStart { span, .. } => root = &span.as_str()[1..],
            Token::ElementEnd { end: ElementEnd::Empty, .. } => return true,
            Token::ElementEnd { .. } => return xml.ends_with(&format!("</{root}>")),
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::closes_its_root;

    #[test]
    fn a_reply_that_is_cut_anywhere_is_not_whole() {
        let whole =
            r#"<?xml version="1.0"?><Tagging xmlns="x"><TagSet><Tag><Key>a</Key></Tag><Tag/></TagSet></Tagging>"#;
        assert!(closes_its_root(whole) && closes_its_root("<LocationConstraint xmlns=\"x\"/>"));
        for length in 1..whole.len() {
            assert!(!closes_its_root(&whole[..length]), "{}", &whole[..length]);
        }
    }
}
