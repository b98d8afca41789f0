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
    /// Borrows a component for reading, whichever plugin owns it.
    ///
    /// Fails if the object has been destroyed or lacks the component, if the component is mutably borrowed, or if `T`
    /// is a view that is not bound.
    #[inline(always)]
    #[track_caller]
    pub fn get<T: Component>(&self, object: Object) -> Result<Ref<'_, T>> {
        Ok(Ref(BorrowGuard::take(self, object, READ, BY_GUARD)?))
    }

    /// Returns whether the object has the component, enabled or not. Returns false while `T` is an unbound view.
    pub fn has<T: Component>(&self, object: Object) -> bool {
        (engine().data.has)(self.raw(), T::binding_id(), object, false)
    }

    /// Returns whether the object has the component and the component is enabled.
    pub fn is_enabled<T: Component>(&self, object: Object) -> bool {
        (engine().data.has)(self.raw(), T::binding_id(), object, true)
    }

    /// Borrows a resource for reading, whichever plugin owns it.
    ///
    /// Fails if the resource is mutably borrowed, or if `T` is a view that is not bound.
    #[inline]
    #[track_caller]
    pub fn resource<T: Resource>(&self) -> Result<Ref<'_, T>> {
        Ok(Ref(BorrowGuard::take(self, RESOURCES, READ, BY_GUARD)?))
    }

    /// Borrows the matching objects of every layer for reading, until the callback or service ends.
    ///
    /// Fails if that conflicts with an existing borrow.
    #[track_caller]
    pub fn query<Q: Fetch>(&self) -> Result<Query<'_, Q::ReadOnly>> {
        Query::open(self, Layer::NONE)
    }
}

impl Context {
    /// Borrows a component mutably. It must be one of this plugin's, a built-in one, or on an object that this plugin
    /// has just spawned; use [`Self::patch`] for any other.
    ///
    /// Fails if that is not so, if the component is already borrowed, or for the same reasons as [`ReadContext::get`].
    #[inline(always)]
    #[track_caller]
    pub fn get_mut<T: Component>(&self, object: Object) -> Result<Mut<'_, T>> {
        Ok(Mut(BorrowGuard::take(self, object, WRITE, BY_GUARD)?, PhantomData))
    }

    /// Adds a component, or a tuple of components, at the commit. An existing one of the same type is removed first.
    #[inline]
    pub fn add(&self, object: Object, components: impl Bundle) {
        components.with_items(|items| {
            for &item in items {
                // SAFETY: a bundle's items are valid, and the bundle does not drop them.
                unsafe { (engine().data.add)(self.raw(), object, item) }
            }
        });
    }

    /// Removes a component at the commit.
    #[inline]
    pub fn remove<T: Component>(&self, object: Object) {
        (engine().data.remove)(self.raw(), T::binding_id(), object);
    }

    /// Enables or disables a component at the commit. A disabled component keeps its data, but queries and updates skip
    /// it.
    pub fn set_enabled<T: Component>(&self, object: Object, enabled: bool) {
        (engine().data.set_enabled)(self.raw(), T::binding_id(), object, enabled);
    }

    /// Borrows one of this plugin's resources mutably.
    ///
    /// Fails if the resource is already borrowed, or belongs to another plugin; use [`Self::patch_resource`] for that.
    #[inline]
    #[track_caller]
    pub fn resource_mut<T: Resource>(&self) -> Result<Mut<'_, T>> {
        Ok(Mut(BorrowGuard::take(self, RESOURCES, WRITE, BY_GUARD)?, PhantomData))
    }

    /// Runs `change` on a component at the commit, whichever plugin owns the component.
    ///
    /// The closure gets the value as it is then, so the patches of several plugins accumulate.
    #[inline]
    pub fn patch<T: Component>(&self, object: Object, change: impl FnOnce(&mut T) + 'static) {
        self.send_patch(object, change);
    }

    /// Runs `change` on a resource at the commit, whichever plugin owns the resource.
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

    /// Broadcasts a message, which is delivered at the commit.
    ///
    /// A handler that takes an object or components runs for each matching object. Any other handler runs once.
    #[inline]
    pub fn broadcast<M: Message>(&self, message: M) {
        let mut message = ManuallyDrop::new(message);
        // SAFETY: the item is a valid `M` that is not dropped here.
        unsafe { (engine().data.broadcast)(self.raw(), item(&mut message)) }
    }

    /// Borrows the matching objects of every layer, until the callback ends.
    ///
    /// Fails if that conflicts with an existing borrow, or needs mutable access to another plugin's data.
    #[track_caller]
    pub fn query<Q: Fetch>(&self) -> Result<Query<'_, Q>> {
        Query::open(self, Layer::NONE)
    }

    /// Like [`Self::query`], but matches only the objects of one layer.
    #[track_caller]
    pub fn query_in<Q: Fetch>(&self, layer: Layer) -> Result<Query<'_, Q>> {
        Query::open(self, layer)
    }

    #[inline]
    fn send_patch<T: Data, F: FnOnce(&mut T) + 'static>(&self, object: Object, change: F) {
        unsafe extern "C" fn run<T, F: FnOnce(&mut T)>(closure: *mut u8, target: *mut u8) -> Status {
            // SAFETY: the engine passes ownership of the closure, and a borrowed value with the layout of `T`.
            catch_panic(|| unsafe { closure.cast::<F>().read()(&mut *target.cast()) })
        }
        unsafe extern "C" fn drop<F>(closure: *mut u8) -> Status {
            // SAFETY: the engine passes ownership of the closure.
            catch_panic(|| unsafe { closure.cast::<F>().drop_in_place() })
        }
        let code = &const {
            PatchCode { size: size_of::<F>(), align: align_of::<F>(), run: Some(run::<T, F>), drop: Some(drop::<F>) }
        };
        let mut change = ManuallyDrop::new(change);
        // SAFETY: `code` was made for this closure's type, and the closure borrows nothing and is not dropped here.
        unsafe { (engine().data.patch)(self.raw(), T::binding_id(), object, (&raw mut change).cast(), code.into()) }
    }
}

#[inline]
fn item<T: Data>(value: &mut ManuallyDrop<T>) -> Item {
    Item { binding: T::binding_id(), value: std::ptr::from_mut(value).cast() }
}
