//! The functions through which the engine handles a type that it does not know.

use super::catch_panic;
use crate::Field;
use crate::abi::plugin::{Binding, TypeCode};
use crate::abi::{Sink, Slice, Status};
use crate::value::{Reader, Writer};

pub const fn type_code<T: Field>(binding: &'static Binding) -> TypeCode {
    TypeCode {
        create: create::<T>,
        drop: if std::mem::needs_drop::<T>() { Some(drop::<T>) } else { None },
        write: write::<T>,
        read: read::<T>,
        binding,
    }
}

unsafe extern "C" fn create<T: Field>(place: *mut u8) -> Status {
    // SAFETY: the engine gives room for a `T`.
    catch_panic(|| unsafe { place.cast::<T>().write(T::initial()) })
}

unsafe extern "C" fn drop<T: Field>(value: *mut u8) -> Status {
    // SAFETY: the engine gives up a valid `T`.
    catch_panic(|| unsafe { value.cast::<T>().drop_in_place() })
}

unsafe extern "C" fn write<T: Field>(value: *const u8, mut out: Sink<'_>) -> Status {
    catch_panic(|| {
        let mut writer = Writer::appending_to(Vec::with_capacity(256));
        // SAFETY: the engine lends a valid `T`.
        unsafe { &*value.cast::<T>() }.write(&mut writer);
        out.append(&writer.into_bytes());
    })
}

unsafe extern "C" fn read<T: Field>(value: *mut u8, encoded: Slice<'_, u8>, lost: &mut u32) -> Status {
    catch_panic(|| {
        let mut input = Reader::new(encoded.get());
        // SAFETY: the engine lends a valid `T` that nobody else is using.
        input.read_into(unsafe { &mut *value.cast::<T>() });
        *lost = input.lost();
    })
}
