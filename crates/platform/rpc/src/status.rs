//! An error crosses the hop whole, as JSON in the status's metadata. Any client gets the nearest gRPC code.

use kernel::{Code, Error};
use tonic::{Status, metadata::MetadataValue};

const ERROR_HEADER: &str = "suanpan-error-bin";

pub(crate) fn from_error(error: &Error) -> Status {
    let code = match error.code() {
        Code::InvalidInput => tonic::Code::InvalidArgument,
        Code::TooLarge | Code::TooManyRequests => tonic::Code::ResourceExhausted,
        Code::Unauthenticated => tonic::Code::Unauthenticated,
        Code::Forbidden => tonic::Code::PermissionDenied,
        Code::NotFound => tonic::Code::NotFound,
        Code::AlreadyExists => tonic::Code::AlreadyExists,
        Code::Unavailable => tonic::Code::Unavailable,
        Code::Internal => tonic::Code::Internal,
        _ => tonic::Code::FailedPrecondition,
    };
    let mut status = Status::new(code, error.to_string());
    let json = serde_json::to_vec(error).expect("an error is plain data");
    status.metadata_mut().insert_bin(ERROR_HEADER, MetadataValue::from_bytes(&json));
    status
}

/// `None` if no service gave this answer, so the outcome of the call is unknown.
pub(crate) fn to_error(status: &Status) -> Option<Error> {
    serde_json::from_slice(&status.metadata().get_bin(ERROR_HEADER)?.to_bytes().ok()?).ok()
}
