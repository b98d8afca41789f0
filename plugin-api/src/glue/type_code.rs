//! The type-erased functions through which the engine creates, drops, encodes and decodes a plugin's values.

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
    // SAFETY: the engine passes memory for a `T`.
    catch_panic(|| unsafe { place.cast::<T>().write(T::initial()) })
}

unsafe extern "C" fn drop<T: Field>(value: *mut u8) -> Status {
    // SAFETY: the engine passes ownership of a valid `T`.
    catch_panic(|| unsafe { value.cast::<T>().drop_in_place() })
}

unsafe extern "C" fn write<T: Field>(value: *const u8, mut out: Sink<'_>) -> Status {
    catch_panic(|| {
        let mut writer = Writer::appending_to(Vec::with_capacity(256));
        // SAFETY: the engine passes a borrowed, valid `T`.
        unsafe { &*value.cast::<T>() }.write(&mut writer);
        out.append(&writer.into_bytes());
    })
}

unsafe extern "C" fn read<T: Field>(value: *mut u8, encoded: Slice<'_, u8>, lost: &mut u32) -> Status {
    catch_panic(|| {
        let mut input = Reader::new(encoded.get());
        // SAFETY: the engine passes a valid `T` that nothing else is using.
        input.read_into(unsafe { &mut *value.cast::<T>() });
        *lost = input.lost();
    })
}
