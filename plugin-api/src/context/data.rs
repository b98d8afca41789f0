//! Components, resources, patches and messages.
#![expect(unsafe_code, reason = "values and closures cross the boundary as pointers")]

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::{Context, ReadContext};
use crate::abi::Status;
use crate::abi::access::{BY_GUARD, READ, RESOURCES, WRITE};
use crate::abi::data::{Item, PatchCode};
use crate::data::BorrowGuard;
use crate::glue::{catch_panic, engine};
use crate::{Bundle, Component, Data, Fetch, Layer, Message, Mut, Object, Query, Ref, Resource, Result};

impl ReadContext {
    /// Reads a component, whoever owns it.
    #[inline(always)]
    #[track_caller]
    pub fn get<T: Component>(&self, object: Object) -> Result<Ref<'_, T>> {
        Ok(Ref(BorrowGuard::take(self, object, READ, BY_GUARD)?))
    }

    /// Whether the object has the component, enabled or not. False while `T` is a view that is not bound.
    pub fn has<T: Component>(&self, object: Object) -> bool {
        (engine().data.has)(self.raw(), T::binding_id(), object, false)
    }

    /// Whether the object has the component and it is switched on.
    pub fn is_enabled<T: Component>(&self, object: Object) -> bool {
        (engine().data.has)(self.raw(), T::binding_id(), object, true)
    }

    /// Reads a resource, whoever owns it.
    #[inline]
    #[track_caller]
    pub fn resource<T: Resource>(&self) -> Result<Ref<'_, T>> {
        Ok(Ref(BorrowGuard::take(self, RESOURCES, READ, BY_GUARD)?))
    }

    /// Reads the matching objects of every layer, until the callback or service ends.
    #[track_caller]
    pub fn query<Q: Fetch>(&self) -> Result<Query<'_, Q::ReadOnly>> {
        Query::open(self, Layer::NONE)
    }
}

impl Context {
    /// Writes a component: one of this plugin's, a built-in one, or any on an object that it has just spawned.
    #[inline(always)]
    #[track_caller]
    pub fn get_mut<T: Component>(&self, object: Object) -> Result<Mut<'_, T>> {
        Ok(Mut(BorrowGuard::take(self, object, WRITE, BY_GUARD)?, PhantomData))
    }

    /// Asks for one component or a tuple of them to be attached. One that is there already is removed first.
    #[inline]
    pub fn add(&self, object: Object, components: impl Bundle) {
        components.with_items(|items| {
            for &item in items {
                // SAFETY: a bundle's items are valid, and it gives them up.
                unsafe { (engine().data.add)(self.raw(), object, item) }
            }
        });
    }

    /// Asks for a component to be removed.
    #[inline]
    pub fn remove<T: Component>(&self, object: Object) {
        (engine().data.remove)(self.raw(), T::binding_id(), object);
    }

    /// Asks for a component to be switched on or off. Off, it keeps its data, but queries and updates pass it by.
    pub fn set_enabled<T: Component>(&self, object: Object, enabled: bool) {
        (engine().data.set_enabled)(self.raw(), T::binding_id(), object, enabled);
    }

    /// Writes one of this plugin's resources.
    #[inline]
    #[track_caller]
    pub fn resource_mut<T: Resource>(&self) -> Result<Mut<'_, T>> {
        Ok(Mut(BorrowGuard::take(self, RESOURCES, WRITE, BY_GUARD)?, PhantomData))
    }

    /// Asks for `change` to be run on a component, whoever owns it.
    ///
    /// It runs at the commit on the value as it is then, so the patches of several plugins add up.
    #[inline]
    pub fn patch<T: Component>(&self, object: Object, change: impl FnOnce(&mut T) + 'static) {
        self.send_patch(object, change);
    }

    /// Asks for `change` to be run on a resource, whoever owns it.
    #[inline]
    pub fn patch_resource<T: Resource>(&self, change: impl FnOnce(&mut T) + 'static) {
        self.send_patch(RESOURCES, change);
    }

    /// Sends a message to an object. At the commit, each handler whose components the object has runs once.
    #[inline]
    pub fn send<M: Message>(&self, object: Object, message: M) {
        let mut message = ManuallyDrop::new(message);
        // SAFETY: the item is a valid `M` that is not dropped here.
        unsafe { (engine().data.send)(self.raw(), object, item(&mut message)) }
    }

    /// Sends a message to everyone. A handler that takes an object or components runs for each object that has
    /// them; any other runs once.
    #[inline]
    pub fn broadcast<M: Message>(&self, message: M) {
        let mut message = ManuallyDrop::new(message);
        // SAFETY: the item is a valid `M` that is not dropped here.
        unsafe { (engine().data.broadcast)(self.raw(), item(&mut message)) }
    }

    /// Borrows the matching objects of every layer, until the callback ends.
    #[track_caller]
    pub fn query<Q: Fetch>(&self) -> Result<Query<'_, Q>> {
        Query::open(self, Layer::NONE)
    }

    /// Borrows the matching objects of one layer, until the callback ends.
    #[track_caller]
    pub fn query_in<Q: Fetch>(&self, layer: Layer) -> Result<Query<'_, Q>> {
        Query::open(self, layer)
    }

    #[inline]
    fn send_patch<T: Data, F: FnOnce(&mut T) + 'static>(&self, object: Object, change: F) {
        unsafe extern "C" fn run<T, F: FnOnce(&mut T)>(closure: *mut u8, target: *mut u8) -> Status {
            // SAFETY: the engine gives up the closure, and lends a value laid out as `T`.
            catch_panic(|| unsafe { closure.cast::<F>().read()(&mut *target.cast()) })
        }
        unsafe extern "C" fn drop<F>(closure: *mut u8) -> Status {
            // SAFETY: the engine gives up the closure.
            catch_panic(|| unsafe { closure.cast::<F>().drop_in_place() })
        }
        let code =
            &const { PatchCode { size: size_of::<F>(), align: align_of::<F>(), run: run::<T, F>, drop: drop::<F> } };
        let mut change = ManuallyDrop::new(change);
        // SAFETY: the code is that of this closure, which borrows nothing and is not dropped here.
        unsafe { (engine().data.patch)(self.raw(), T::binding_id(), object, (&raw mut change).cast(), code) }
    }
}

#[inline]
fn item<T: Data>(value: &mut ManuallyDrop<T>) -> Item {
    Item { binding: T::binding_id(), value: std::ptr::from_mut(value).cast() }
}
