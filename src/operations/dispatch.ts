import { Access, ANONYMOUS, type Caller, type Right } from "../access/index.ts";
import { Failure } from "../base/errors.ts";
import { redactUrls } from "../base/redact.ts";
import { whenAborted } from "../base/signals.ts";
import { witnessed } from "../base/telemetry.ts";
import { pause } from "../base/time.ts";
import type { Overview } from "../controllers/index.ts";
import { KubeError } from "../kube/index.ts";
import { ApiError, type Code, grpcPaths, type MethodName, type Operations, permissionDenied } from "../wire/index.ts";
import { auditByDefault } from "./audit.ts";
import type { Backend, Call, Credentials } from "./call.ts";
import { handlers } from "./handlers.ts";
import { isPublic, permissions } from "./permissions.ts";
import { shownAnswer } from "./shown.ts";

/** The table of handlers is checked against the wire's, which a name that is a variable hides from the type checker. */
type Handler = (request: unknown, call: Call) => unknown;

const CODE_OF_STATUS: Record<number, Code> = { 403: "PermissionDenied", 404: "NotFound", 409: "Aborted" };

export async function backendOf(overview: Overview): Promise<Backend> {
  return Object.assign(overview, { access: await Access.start(overview) });
}

/** Who a token makes the caller of an operation. For a public one, a token that does not hold is as good as none. */
export function receive({ access }: Backend, name: MethodName, token: string | undefined): Promise<Caller> {
  return access.authenticate(token).catch((error) => {
    if (isPublic(name) && error instanceof Failure) return ANONYMOUS;
    throw error;
  });
}

/** The operations as one caller sees them: whoever some credentials turn out to be, or someone who is known. */
export function operationsFor(backend: Backend, who: Credentials | { caller: Caller }): Operations {
  const start = (name: MethodName, request: unknown, signal?: AbortSignal) =>
    witnessed({ name: "call", attributes: { method: grpcPaths(name)[0]?.slice(1) ?? name } }, async () => {
      const session = new Session(backend, name, who, signal);
      try {
        return { session, answer: await session.run(request) };
      } catch (error) {
        session.close();
        throw explained(error, name, backend);
      }
    });
  return {
    async call(name, request, { signal } = {}) {
      const { session, answer } = await start(name, request, signal);
      session.close();
      return shownAnswer(name, answer) as never;
    },
    async stream(name, request, { signal }) {
      let isStale = false;
      const stop = backend.access.onChange(() => {
        isStale = true;
      });
      const { session, answer } = await start(name, request, signal).finally(stop);
      void session.guard({ isStale });
      return relay(answer as AsyncIterable<never>, session, name, backend);
    },
  };
}

async function* relay<Item>(
  items: AsyncIterable<Item>,
  session: Session,
  name: MethodName,
  backend: Backend,
): AsyncGenerator<Item> {
  try {
    for await (const item of items) {
      if (session.signal.aborted) break;
      yield item;
    }
  } catch (error) {
    if (!session.signal.aborted) throw explained(error, name, backend);
  } finally {
    session.close();
  }
  if (session.fault) throw explained(session.fault, name, backend);
}

/** One call, from its authentication to its end. */
class Session {
  /** Why it was ended from this side. */
  fault: unknown;
  readonly #ended = new AbortController();
  readonly #checks: (() => void)[] = [];
  readonly #demanded: string[] = [];
  #isAudited = false;
  #caller = ANONYMOUS;

  constructor(
    private readonly backend: Backend,
    private readonly name: MethodName,
    private readonly who: Credentials | { caller: Caller },
    outer: AbortSignal | undefined,
  ) {
    if (outer) whenAborted(outer, () => this.close(), this.signal);
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  async run(request: unknown): Promise<unknown> {
    const permission = permissions[this.name];
    this.#caller = await this.#authenticate();
    if (typeof permission === "object" && "missing" in permission)
      throw new ApiError("Unimplemented", permission.missing);
    const call = this.#call(typeof permission === "object" ? permission : undefined);
    const answer = await (handlers[this.name] as Handler)(request, call);
    if (!this.#isAudited) auditByDefault(this.name, request, this.#demanded, call);
    return answer;
  }

  /** Ends a stream once its token or one of its rights has ended. `isStale`: one may have, as the request was being checked. */
  async guard({ isStale }: { isStale: boolean }): Promise<void> {
    const review = async (): Promise<void> => {
      try {
        this.#caller = await this.#authenticate();
        for (const check of this.#checks) check();
      } catch (error) {
        this.#end(error);
      }
    };
    if (this.signal.aborted) return;
    this.signal.addEventListener("abort", this.backend.access.onChange(review));
    if (isStale) await review();
    const { expires } = this.#caller;
    if (expires === undefined) return;
    while (!this.signal.aborted && Date.now() < expires) await pause(expires - Date.now(), this.signal);
    this.#end(new ApiError("Unauthenticated", "the token has expired"));
  }

  close(): void {
    this.#ended.abort();
  }

  #end(reason: unknown): void {
    if (!this.signal.aborted) this.fault = reason;
    this.close();
  }

  async #authenticate(): Promise<Caller> {
    return "caller" in this.who ? this.who.caller : receive(this.backend, this.name, this.who.token);
  }

  #call(usual: Right | undefined): Call {
    const { backend, name, who } = this;
    const may: Call["may"] = (object, other) => {
      const { resource, action } = { ...usual, ...other };
      if (!resource || !action) throw new Error(`${name} has no right in the table of permissions`);
      return backend.access.permits(this.#caller, { resource, action }, object);
    };
    const caller = this.#caller;
    return {
      backend,
      caller,
      credentials: "caller" in who ? {} : who,
      signal: this.signal,
      may,
      demand: (object, other) => {
        const check = (): void => {
          if (may(object, other)) return;
          backend.log.info({ user: caller.username, operation: name, object: redactUrls(object) }, "permission denied");
          throw permissionDenied();
        };
        check();
        this.#checks.push(check);
        this.#demanded.push(object);
      },
      insist: (check) => this.#checks.push(check),
      end: (reason) => this.#end(reason),
      audit: (object, reason, deed) => {
        this.#isAudited = true;
        backend.events.emit(object, { reason, message: `${caller.username || "an anonymous user"} ${deed}` });
      },
    };
  }
}

/** An error as the caller may see it. Of a fault in bowline, only the log has the particulars. */
export function explained(error: unknown, name: string, { log }: Backend): ApiError {
  const code = error instanceof KubeError ? CODE_OF_STATUS[error.status] : undefined;
  if (error instanceof Failure) return code ? new ApiError(code, error.message) : ApiError.from(error);
  if (error instanceof Error && error.name === "AbortError") return new ApiError("Canceled", "the call was canceled");
  log.error({ operation: name }, error instanceof Error ? (error.stack ?? error.message) : String(error));
  return new ApiError("Internal", "this is a fault in bowline; the server's log has the particulars");
}
