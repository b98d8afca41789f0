//! The capability for calling services.

use kumiki::abi::services::Services;
use kumiki::abi::{RawContext, Sink, Slice, Status};

use super::enter;

pub static TABLE: Services = Services { call };

extern "C" fn call(cx: &RawContext, service: u32, arguments: Slice<'_, u8>, mut out: Sink<'_>) -> Status {
    enter(cx, |sim| match sim.call_service(service as usize, arguments.get()) {
        Ok(answer) => {
            out.append(&answer);
            Status::OK
        }
        Err((status, why)) => {
            sim.services.last_error = why.to_string();
            sim.fail_with_message(why);
            status
        }
    })
}
