//! Serialising into a tree, in the shapes that JSON would have.

use std::collections::BTreeMap;

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::Error;

use super::{Tree, insert};

pub(super) struct ToTree;

macro_rules! leaves {
    ($variant:ident: $($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<Tree, Error> {
            Ok(Tree::$variant(value.to_string()))
        }
    )*};
}

impl Serializer for ToTree {
    type Ok = Tree;
    type Error = Error;
    type SerializeSeq = List;
    type SerializeTuple = List;
    type SerializeTupleStruct = List;
    type SerializeTupleVariant = List;
    type SerializeMap = Object;
    type SerializeStruct = Object;
    type SerializeStructVariant = Object;

    leaves!(Number: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128));
    leaves!(Number: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128));
    leaves!(Number: serialize_f32(f32) serialize_f64(f64));
    leaves!(Text: serialize_char(char) serialize_str(&str));

    fn serialize_bool(self, value: bool) -> Result<Tree, Error> {
        Ok(Tree::Bool(value))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Tree, Error> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<Tree, Error> {
        Ok(Tree::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Tree, Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Tree, Error> {
        Ok(Tree::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Tree, Error> {
        Ok(Tree::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Tree, Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Tree, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<Tree, Error> {
        Ok(tagged(Some(variant), value.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<List, Error> {
        Ok(List::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<List, Error> {
        Ok(List::default())
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<List, Error> {
        Ok(List::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<List, Error> {
        Ok(List { variant: Some(variant), ..List::default() })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Object, Error> {
        Ok(Object::default())
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Object, Error> {
        Ok(Object::default())
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Object, Error> {
        Ok(Object { variant: Some(variant), ..Object::default() })
    }
}

fn tagged(variant: Option<&str>, content: Tree) -> Tree {
    match variant {
        Some(variant) => Tree::Object([(variant.to_owned(), content)].into()),
        None => content,
    }
}

#[derive(Default)]
pub(super) struct List {
    variant: Option<&'static str>,
    items: Vec<Tree>,
}

macro_rules! lists {
    ($($kind:ident::$method:ident),*) => {$(
        impl ser::$kind for List {
            type Ok = Tree;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                item.serialize(ToTree).map(|item| self.items.push(item))
            }

            fn end(self) -> Result<Tree, Error> {
                Ok(tagged(self.variant, Tree::List(self.items)))
            }
        }
    )*};
}

lists!(SerializeSeq::serialize_element, SerializeTuple::serialize_element);
lists!(SerializeTupleStruct::serialize_field, SerializeTupleVariant::serialize_field);

#[derive(Default)]
pub(super) struct Object {
    variant: Option<&'static str>,
    fields: BTreeMap<String, Tree>,
    next_name: String,
}

macro_rules! structs {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Object {
            type Ok = Tree;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), Error> {
                insert(&mut self.fields, name.to_owned(), value.serialize(ToTree)?)
            }

            fn end(self) -> Result<Tree, Error> {
                Ok(tagged(self.variant, Tree::Object(self.fields)))
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Object {
    type Ok = Tree;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.next_name = match key.serialize(ToTree)? {
            Tree::Text(name) | Tree::Number(name) => name,
            Tree::Bool(name) => name.to_string(),
            other => return Err(Error::custom(format!("{other} cannot be the key of a map"))),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        insert(&mut self.fields, std::mem::take(&mut self.next_name), value.serialize(ToTree)?)
    }

    fn end(self) -> Result<Tree, Error> {
        Ok(Tree::Object(self.fields))
    }
}
