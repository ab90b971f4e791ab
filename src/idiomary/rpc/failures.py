"""Errors become gRPC statuses here, and statuses become the same errors again."""

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode
from grpc_status import rpc_status

from idiomary import errors
from idiomary.errors import IdiomaryError
from idiomary.rpc.convert import snake_case
from idiomary.sources import redact

# What gRPC's own words usually mean for someone who has just set a server up.
_ADVICE = {
    "CERTIFICATE_VERIFY_FAILED": "give the authority that signed the server's certificate with --tls-ca",
    "WRONG_VERSION_NUMBER": "the server does not seem to use TLS",
    "Socket closed": "if the server uses TLS, add --tls or --tls-ca, and any client certificate",
}
_MAX_MESSAGE = 600  # characters; gRPC hides a status that outgrows its metadata behind RESOURCE_EXHAUSTED
# A status without a reason, such as one from gRPC itself, is read as the first error with its code.
_CODES: dict[type[IdiomaryError], StatusCode] = {
    errors.InvalidRequest: StatusCode.INVALID_ARGUMENT,
    errors.SourceError: StatusCode.INVALID_ARGUMENT,
    errors.NotFound: StatusCode.NOT_FOUND,
    errors.NameConflict: StatusCode.ALREADY_EXISTS,
    errors.Unauthenticated: StatusCode.UNAUTHENTICATED,
    errors.PermissionDenied: StatusCode.PERMISSION_DENIED,
    errors.Overloaded: StatusCode.RESOURCE_EXHAUSTED,
    errors.DeadlineExceeded: StatusCode.DEADLINE_EXCEEDED,
    errors.Cancelled: StatusCode.CANCELLED,
    errors.Unavailable: StatusCode.UNAVAILABLE,
    errors.ModelUnavailable: StatusCode.UNAVAILABLE,
    errors.ProviderUnavailable: StatusCode.UNAVAILABLE,
    errors.StorageError: StatusCode.UNAVAILABLE,
    errors.IndexBusy: StatusCode.ABORTED,
    errors.IndexDamaged: StatusCode.DATA_LOSS,
    errors.IndexTooNew: StatusCode.FAILED_PRECONDITION,
    errors.ModelError: StatusCode.FAILED_PRECONDITION,
    errors.MissingExtra: StatusCode.FAILED_PRECONDITION,
    IdiomaryError: StatusCode.INTERNAL,
}
_REASONS = {kind: snake_case(kind.__name__).upper() for kind in _CODES}


def reason_of(error: IdiomaryError) -> str:
    return _REASONS[_kind(error)]


def error_for(reason: str, message: str) -> IdiomaryError:
    return next((kind for kind, known in _REASONS.items() if known == reason), IdiomaryError)(message)


def message_of(error: IdiomaryError) -> str:
    return redact(str(error)[: 4 * _MAX_MESSAGE])[:_MAX_MESSAGE].encode(errors="replace").decode()


def to_status(error: IdiomaryError) -> grpc.Status:
    status = status_pb2.Status(code=_CODES[_kind(error)].value[0], message=message_of(error))
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=reason_of(error), domain="idiomary"))
    return rpc_status.to_status(status)


def from_status(failure: grpc.RpcError, address: str) -> IdiomaryError:
    info = error_details_pb2.ErrorInfo()
    status = rpc_status.from_call(failure)  # type: ignore[arg-type]
    if status and any(detail.Unpack(info) for detail in status.details):
        return error_for(info.reason, status.message)
    if failure.code() == StatusCode.UNIMPLEMENTED:
        return errors.InvalidRequest(
            f"the server at {address} does not do this; queries go to a searcher, changes to the indexer"
        )
    kind = next((kind for kind, code in _CODES.items() if code == failure.code()), IdiomaryError)
    details = failure.details() or ""
    advice = next((f"; {advice}" for sign, advice in _ADVICE.items() if sign in details), "")
    return kind(f"the call to {address} failed: {details}{advice}")


def is_unreachable(failure: grpc.RpcError) -> bool:
    """Whether gRPC itself gave up, and no server answered."""
    return failure.code() == StatusCode.UNAVAILABLE and not rpc_status.from_call(failure)  # type: ignore[arg-type]


def _kind(error: IdiomaryError) -> type[IdiomaryError]:
    return next(kind for kind in type(error).__mro__ if kind in _CODES)
