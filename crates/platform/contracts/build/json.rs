//! Applies the JSON conventions that `common.proto` describes.

use heck::{ToSnakeCase, ToUpperCamelCase};
use prost_build::Config;
use protox::prost_reflect::{DescriptorPool, EnumDescriptor, FieldDescriptor, Kind};

use crate::PACKAGE;

const DEFAULTED: i32 = 1;
const CONTEXT: i32 = 2;
const VERBATIM: i32 = 3;

pub fn annotate(pool: &DescriptorPool, config: &mut Config) {
    let role = pool.get_extension_by_name("suanpan.v1.json").expect("declared in common.proto");
    for message in pool.all_messages().filter(|message| message.package_name() == PACKAGE) {
        let is_query = message.name().ends_with("Query");
        let (derive, describe) = match is_query {
            true => ("utoipa::IntoParams)] #[into_params(parameter_in = Query)]", "param"),
            false => ("utoipa::ToSchema)] #[serde(deny_unknown_fields)]", "schema"),
        };
        config.message_attribute(
            format!(".{}", message.full_name()),
            format!("#[derive(serde::Serialize, serde::Deserialize, {derive}"),
        );
        for field in message.fields() {
            let role = field.options().get_extension(&role).as_enum_number();
            let attributes = match role {
                Some(CONTEXT) => "#[serde(skip)]".into(),
                _ => field_attributes(&field, role, describe),
            };
            config.field_attribute(format!(".{}", field.full_name()), attributes);
        }
    }
    for enumeration in enums(pool) {
        config.enum_attribute(
            format!(".{}", enumeration.full_name()),
            r#"#[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)] #[serde(rename_all = "snake_case")]"#,
        );
    }
}

fn field_attributes(field: &FieldDescriptor, role: Option<i32>, describe: &str) -> String {
    let shaped = |item: &str| match field {
        field if field.is_list() => format!("Vec<{item}>"),
        field if field.supports_presence() => format!("Option<{item}>"),
        _ => item.into(),
    };
    let spelled = |adapter: &str, schema: &str, format: &str| {
        let (adapter, schema) = (shaped(&format!("crate::json::{adapter}")), shaped(schema));
        format!(
            r#"#[serde(with = "serde_with::As::<{adapter}>")] #[{describe}(value_type = {schema}{format})]"#
        )
    };
    let suffix = field.name().rsplit('_').next().unwrap_or_default();
    let mut attributes = match (field.kind(), suffix) {
        (Kind::Int64, "id" | "ids" | "no" | "nos" | "cursor") => spelled("Id", "String", ""),
        (Kind::Int64, "at") => spelled("Time", "String", ", format = DateTime"),
        (Kind::String, _) if role == Some(VERBATIM) => spelled("Verbatim", "Object", ""),
        (Kind::Enum(named), _) => spelled(&format!("Named<{}>", named.name()), named.name(), ""),
        _ => String::new(),
    };
    if role == Some(DEFAULTED) || field.is_list() || field.supports_presence() {
        attributes += " #[serde(default)]";
    }
    attributes
}

/// `name()` and `ALL` for each enum. The name is also what the database stores.
pub fn enum_names(pool: &DescriptorPool) -> String {
    let mut code = String::new();
    for enumeration in enums(pool) {
        let (mut all, mut arms) = (String::new(), String::new());
        for value in enumeration.values() {
            let variant = value.name().to_upper_camel_case();
            let variant = variant.strip_prefix(enumeration.name()).unwrap_or(&variant);
            all += &format!("Self::{variant},");
            arms += &format!("Self::{variant} => {:?},", variant.to_snake_case());
        }
        code += &format!(
            "impl {} {{
                pub const ALL: &[Self] = &[{all}];
                pub fn name(self) -> &'static str {{ match self {{ {arms} }} }}
            }}",
            enumeration.name()
        );
    }
    code
}

fn enums(pool: &DescriptorPool) -> impl Iterator<Item = EnumDescriptor> {
    pool.all_enums().filter(|enumeration| enumeration.package_name() == PACKAGE)
}
