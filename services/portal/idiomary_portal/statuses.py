"""An error's HTTP status follows from its gRPC code, as in google.rpc.Code."""

from http import HTTPStatus

from grpc import StatusCode
from starlette.responses import JSONResponse

from idiomary.errors import IdiomaryError
from idiomary.rpc import failures
from idiomary.serving.bugs import public_error

_STATUSES = {
    StatusCode.INVALID_ARGUMENT: HTTPStatus.BAD_REQUEST,
    StatusCode.FAILED_PRECONDITION: HTTPStatus.BAD_REQUEST,
    StatusCode.UNAUTHENTICATED: HTTPStatus.UNAUTHORIZED,
    StatusCode.PERMISSION_DENIED: HTTPStatus.FORBIDDEN,
    StatusCode.NOT_FOUND: HTTPStatus.NOT_FOUND,
    StatusCode.RESOURCE_EXHAUSTED: HTTPStatus.TOO_MANY_REQUESTS,
    StatusCode.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
    StatusCode.DEADLINE_EXCEEDED: HTTPStatus.GATEWAY_TIMEOUT,
}


def status_of(error: IdiomaryError) -> HTTPStatus:
    return _STATUSES.get(failures.to_status(error).code, HTTPStatus.INTERNAL_SERVER_ERROR)


def json_failure(failure: Exception) -> JSONResponse:
    error = public_error(failure)
    body = {"error": {"reason": failures.reason_of(error), "message": failures.message_of(error)}}
    return JSONResponse(body, status_of(error))
