//! The API reference, drawn from the OpenAPI document.

use std::{collections::BTreeMap, sync::OnceLock};

use serde_json::Value;

use crate::prelude::*;

/// A parameter, or a field of a schema.
struct Field {
    name: String,
    /// The schema that it refers to, if any.
    schema: Option<String>,
    kind: String,
    is_required: bool,
    description: String,
}

struct Operation {
    method: String,
    path: String,
    summary: String,
    description: String,
    token: String,
    fields: Vec<Field>,
}

struct Reference {
    sections: BTreeMap<String, Vec<Operation>>,
    /// Each with its description and fields.
    schemas: Vec<(String, String, Vec<Field>)>,
}

pub(crate) async fn show(page: Page) -> Shown {
    static REFERENCE: OnceLock<Reference> = OnceLock::new();
    let reference = REFERENCE.get_or_init(|| Reference::of(&page.shop.document()));
    render!(page, "reference.html", reference: &'static Reference)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn field(name: &str, schema: &Value, is_required: bool, description: &Value) -> Field {
    let schema = items(&schema["oneOf"]).find(|choice| choice["type"] != "null").unwrap_or(schema);
    let (item, suffix) = if schema["items"].is_null() { (schema, "") } else { (&schema["items"], "[]") };
    let named = item["$ref"].as_str().and_then(|path| path.rsplit('/').next()).map(String::from);
    let kind = named.clone().unwrap_or_else(|| text(items(&item["type"]).next().unwrap_or(&item["type"])));
    Field {
        name: name.into(),
        schema: named,
        kind: kind + suffix,
        is_required,
        description: text(description),
    }
}

fn content(name: &str, holder: &Value) -> Option<Field> {
    let (media_type, content) = entries(&holder["content"]).next()?;
    let body = field(name, &content["schema"], false, &Value::Null);
    Some(if body.kind.is_empty() { Field { kind: media_type.clone(), ..body } } else { body })
}

impl Reference {
    fn of(document: &Value) -> Self {
        let mut sections = BTreeMap::<_, Vec<_>>::new();
        for (path, methods) in entries(&document["paths"]) {
            for (method, entry) in entries(methods) {
                let parameters = items(&entry["parameters"]).filter(|it| it["in"] != "path");
                let parameters = parameters.map(|it| {
                    field(&text(&it["name"]), &it["schema"], it["required"] == true, &it["description"])
                });
                let answers = entries(&entry["responses"])
                    .filter_map(|(status, it)| content(&format!("→ {status}"), it));
                sections.entry(text(&entry["tags"][0])).or_default().push(Operation {
                    method: method.to_uppercase(),
                    path: path.clone(),
                    summary: text(&entry["summary"]),
                    description: text(&entry["description"]),
                    token: entries(&entry["security"][0]).map(|(name, _)| name.as_str()).collect(),
                    fields: parameters
                        .chain(content("← body", &entry["requestBody"]))
                        .chain(answers)
                        .collect(),
                });
            }
        }
        let schema = |(name, schema): (&String, &Value)| {
            let is_required = |name: &str| items(&schema["required"]).any(|required| required == name);
            let fields = entries(&schema["properties"])
                .map(|(name, it)| field(name, it, is_required(name), &it["description"]));
            let values: Vec<_> = items(&schema["enum"]).map(text).collect();
            (
                name.clone(),
                format!("{} {}", text(&schema["description"]), values.join(" | ")),
                fields.collect(),
            )
        };
        Self { sections, schemas: entries(&document["components"]["schemas"]).map(schema).collect() }
    }
}
