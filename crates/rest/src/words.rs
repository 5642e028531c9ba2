//! The schemas of enums whose crates know nothing of OpenAPI, made from the enums' own words.

use lists::{Layout, Status};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};
use work::ExportFormat;

macro_rules! one_of {
    ($name:ident, $words:expr) => {
        pub(crate) enum $name {}

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                ObjectBuilder::new().schema_type(Type::String).enum_values(Some($words)).into()
            }
        }

        impl ToSchema for $name {}
    };
}

one_of!(StatusWord, Status::ALL.map(Status::word));
one_of!(LayoutWord, Layout::ALL.map(Layout::word));
one_of!(FormatWord, ExportFormat::ALL.map(ExportFormat::name));
