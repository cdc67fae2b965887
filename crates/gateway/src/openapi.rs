//! What every operation's entry has in common, so that handlers declare only what is their own.

use std::{collections::HashSet, sync::OnceLock};

use axum::{extract::State, http::header, response::IntoResponse};
use serde_json::{Map, Value, json};
use utoipa::{
    PartialSchema,
    openapi::{
        Content, Info, KnownFormat, ObjectBuilder, OpenApi, Ref, RefOr, Required, ResponseBuilder, Schema,
        SchemaFormat, SecurityRequirement, Type,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

use crate::{Gateway, Routes, problem};

/// Files routes under a heading, with the token that they need.
pub(crate) fn section(mut routes: Routes, tag: &str, scheme: Option<&str>) -> Routes {
    for (path, operation) in operations(routes.get_openapi_mut()) {
        operation.tags = Some(vec![tag.into()]);
        operation.security = scheme.map(|scheme| vec![SecurityRequirement::new(scheme, [""; 0])]);
        for name in path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')) {
            let parameter =
                ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path).required(Required::True);
            operation
                .parameters
                .get_or_insert_default()
                .push(parameter.schema(Some(String::schema())).build().into());
        }
        let content = Content::new(Some(Ref::from_schema_name("Problem")));
        let problem = ResponseBuilder::new()
            .description("A refusal or a failure")
            .content(problem::MEDIA_TYPE, content);
        operation.responses.responses.entry("default".into()).or_insert(problem.build().into());
        for response in operation.responses.responses.values_mut() {
            let RefOr::T(response) = response else { continue };
            if response.description.is_empty() {
                response.description = "Success".into();
            }
            response.content.values_mut().for_each(describe_as_file);
        }
        if let Some(RefOr::T(body)) = &mut operation.request_body {
            body.content.values_mut().for_each(describe_as_file);
        }
    }
    routes
}

/// Shows the header that the staff's guard reads on every write.
pub(crate) fn with_idempotency_keys(mut routes: Routes) -> Routes {
    let header = ParameterBuilder::new()
        .name("Idempotency-Key")
        .parameter_in(ParameterIn::Header)
        .description(Some(
            "Up to 255 characters. A later write of yours with the same key is not carried out: \
             it answers `idempotency_conflict`, with the `first_status`.",
        ))
        .schema(Some(String::schema()))
        .build();
    for item in routes.get_openapi_mut().paths.paths.values_mut() {
        for write in [&mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten()
        {
            write.parameters.get_or_insert_default().push(header.clone().into());
        }
    }
    routes
}

/// Content without a schema is a file, and generators of clients need to be told.
fn describe_as_file(content: &mut RefOr<Content>) {
    if let RefOr::T(Content { schema: schema @ None, .. }) = content {
        let binary = Some(SchemaFormat::KnownFormat(KnownFormat::Binary));
        *schema = Some(ObjectBuilder::new().schema_type(Type::String).format(binary).into());
    }
}

fn operations(document: &mut OpenApi) -> impl Iterator<Item = (&String, &mut Operation)> {
    document.paths.paths.iter_mut().flat_map(|(path, item)| {
        let methods = [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        methods.into_iter().flatten().map(move |operation| (path, operation))
    })
}

pub(crate) fn complete(mut document: OpenApi) -> Value {
    document.info = Info::new("Suanpan", env!("CARGO_PKG_VERSION"));
    document.info.description =
        Some("Ids are strings, amounts are whole minor units, and times are RFC 3339.".into());
    let components = document.components.get_or_insert_default();
    components.schemas.insert("Problem".into(), problem::schema());
    // Only a query string refers to it, and those are not collected.
    components.schemas.insert("ProductSort".into(), contracts::ProductSort::schema());
    for scheme in ["member", "staff", "api_key"] {
        components.add_security_scheme(scheme, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    }
    if let RefOr::T(Schema::Object(mut patch)) = contracts::Settings::schema() {
        patch.required.clear();
        components.schemas.insert("SettingsPatch".into(), patch.into());
    }
    let mut document = json!(document);
    require_lists_in_answers(&mut document);
    document
}

/// A request may leave a list out, but an answer never does.
fn require_lists_in_answers(document: &mut Value) {
    let paths = document["paths"].as_object().into_iter().flat_map(Map::values);
    let operations = paths.filter_map(Value::as_object).flat_map(Map::values);
    let mut unread: Vec<_> = operations.map(|operation| &operation["requestBody"]).collect();
    let mut in_requests = HashSet::new();
    while let Some(part) = unread.pop() {
        if let Some(name) = part["$ref"].as_str().and_then(|path| path.rsplit('/').next())
            && in_requests.insert(name.to_owned())
        {
            unread.push(&document["components"]["schemas"][name]);
        }
        unread.extend(part.as_object().into_iter().flat_map(Map::values));
        unread.extend(part.as_array().into_iter().flatten());
    }
    let schemas = document["components"]["schemas"].as_object_mut().into_iter().flatten();
    for (_, schema) in schemas.filter(|(name, _)| !in_requests.contains(*name)) {
        let mut required = schema["required"].as_array().cloned().unwrap_or_default();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            if property["type"] == "array" && !required.contains(&json!(name)) {
                required.push(json!(name));
            }
        }
        if !required.is_empty() {
            schema["required"] = required.into();
        }
    }
}

pub(crate) async fn serve(State(gateway): State<Gateway>) -> impl IntoResponse {
    static JSON: OnceLock<String> = OnceLock::new();
    (
        [(header::CONTENT_TYPE, "application/json")],
        JSON.get_or_init(|| gateway.document().to_string()).as_str(),
    )
}
