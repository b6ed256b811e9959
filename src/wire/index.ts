export { ApiError, CODES, type Code, permissionDenied } from "./errors.ts";
export { excerptsOf } from "./explanation.ts";
export { frame, framesIn, grpcPaths, statusHeaders, statusIn } from "./frames.ts";
export { fromJson, toJson } from "./json.ts";
export { methods, streamingOf } from "./methods.ts";
export { decode, encode } from "./protobuf.ts";
export { type Match, matchRoute, setParameter } from "./routes.ts";
export type {
  Message,
  MessageName,
  MethodName,
  Operations,
  RequestOf,
  ResponseOf,
  StreamName,
  UnaryName,
} from "./types.ts";
