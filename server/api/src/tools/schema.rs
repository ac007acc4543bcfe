//! Input schemas in the plain subset that every client reads: no `$ref`, no lists of types, no
//! `true` for a schema, and no choice at the top.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};

/// An argument that must be sent, and for which null means something.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Nullable<T> {
    Value(T),
    Null(()),
}

impl<T> Nullable<T> {
    pub fn into_option(self) -> Option<T> {
        match self {
            Self::Value(value) => Some(value),
            Self::Null(()) => None,
        }
    }
}

impl<T: JsonSchema> JsonSchema for Nullable<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("Nullable{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({ "anyOf": [generator.subschema_for::<T>(), { "type": "null" }] })
    }
}

/// The description, and the schema without it.
pub(super) fn of<A: JsonSchema>() -> (String, Value) {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    schema.remove("title");
    let description =
        schema.remove("description").and_then(|text| Some(text.as_str()?.replace('\n', " ")));
    let mut schema = schema.to_value();
    flatten(&mut schema);
    schema["properties"] = schema.get("properties").cloned().unwrap_or(json!({}));
    (description.unwrap_or_default(), schema)
}

pub(super) fn require(schema: &mut Value, name: &str) {
    let earlier = schema["required"].as_array().cloned().unwrap_or_default();
    schema["required"] = earlier.into_iter().chain([name.into()]).collect();
}

pub(super) fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name))
}

fn flatten(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    // An optional argument is simply left out.
    if let Some(Value::Array(types)) = fields.get("type") {
        fields["type"] = types[0].clone();
    }
    if let Some(Value::Array(values)) = fields.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if fields.get("type").is_some_and(|kind| kind == "integer") {
        fields.remove("format");
    }
    if let Some(Value::String(description)) = fields.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    fields.retain(|key, value| key != "default" || !value.is_null());
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(flatten),
            ("anyOf" | "oneOf", Value::Array(choices)) => choices.iter_mut().for_each(flatten),
            ("items", items) => flatten(items),
            _ => {}
        }
    }
}
