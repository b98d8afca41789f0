//! Components and resources by name, for code that does not know their types.

use super::{Context, ReadContext};
use crate::abi::access::RESOURCES;
use crate::abi::{Slice, Text};
use crate::glue::engine;
use crate::value::{Reader, to_bytes};
use crate::{Object, Result, Schema, Value};

impl ReadContext {
    /// Returns the names of the object's components, such as `"Transform"` and `"game.Health"`, sorted, but with
    /// behaviors last. Fails if the object has been destroyed.
    #[track_caller]
    pub fn components(&self, object: Object) -> Result<Vec<String>> {
        Ok(Reader::new(&self.read_bytes(|out| (engine().reflection.components)(self.raw(), object, out))?).read_new())
    }

    /// Returns the schema of a component, a resource or a message. Fails if no loaded plugin has the type.
    #[track_caller]
    pub fn schema(&self, name: &str) -> Result<Schema> {
        Ok(Reader::new(&self.read_bytes(|out| (engine().reflection.schema)(self.raw(), Text::new(name), out))?)
            .read_new())
    }

    /// Returns a copy of a component. Fails for the same reasons as [`Self::get`].
    #[track_caller]
    pub fn get_value(&self, object: Object, component: &str) -> Result<Value> {
        let encoded =
            self.read_bytes(|out| (engine().reflection.get)(self.raw(), object, Text::new(component), out))?;
        Ok(Reader::new(&encoded).read_new())
    }

    /// Returns a copy of a resource. Fails for the same reasons as [`Self::resource`].
    #[track_caller]
    pub fn resource_value(&self, resource: &str) -> Result<Value> {
        self.get_value(RESOURCES, resource)
    }
}

/// A value needs only the fields that it sets, and is converted as a scene's is. Each method fails at once if no loaded
/// plugin has the type, or if the value does not fit it.
impl Context {
    /// Adds a component at the commit: its default, with these fields over it.
    #[track_caller]
    pub fn add_value(&self, object: Object, component: &str, fields: &Value) -> Result {
        self.check((engine().reflection.add)(self.raw(), object, Text::new(component), Slice::new(&to_bytes(fields))))
    }

    /// Overwrites fields of a component at the commit, whichever plugin owns it.
    #[track_caller]
    pub fn patch_value(&self, object: Object, component: &str, fields: &Value) -> Result {
        self.check((engine().reflection.patch)(self.raw(), object, Text::new(component), Slice::new(&to_bytes(fields))))
    }

    /// Overwrites fields of a resource at the commit, whichever plugin owns it.
    #[track_caller]
    pub fn patch_resource_value(&self, resource: &str, fields: &Value) -> Result {
        self.patch_value(RESOURCES, resource, fields)
    }

    /// Removes a component at the commit.
    #[track_caller]
    pub fn remove_value(&self, object: Object, component: &str) -> Result {
        self.check((engine().reflection.remove)(self.raw(), object, Text::new(component)))
    }
}
