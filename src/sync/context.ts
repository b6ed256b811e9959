import type { KubeObject, ObjectRef } from "../base/objects/index.ts";
import type { Predecessors } from "../diff/index.ts";
import type { Health } from "../health/index.ts";
import type { SyncRequest } from "../model/index.ts";
import type { Claims, Evidence } from "./guards/index.ts";
import type { Access } from "./job.ts";
import type { Progress } from "./progress.ts";
import type { Target } from "./target.ts";

/** Abort a sync's signal with this to end it for good. Any other reason leaves it to be resumed. */
export class Termination extends Error {}

/** What a sync needs from whoever runs it. */
export type Supervisor = {
  progress: Progress;
  /** Stores the progress. It rejects if this process may no longer act, and comes before anything irreversible. */
  checkpoint: () => Promise<void>;
  /** Asks a person whether some objects may be deleted. */
  confirm: (question: { reason: string; refs: ObjectRef[] }) => Promise<boolean>;
  /** Resolves when the next wave may start, which a sync window may put off. */
  awaitTurn?: () => Promise<void>;
  /** Told whether the sync is waiting with no hook under way, and so could end with nothing cut off. */
  onLull?: (isLull: boolean) => void;
  signal?: AbortSignal;
};

/** What it takes to write objects. */
export type ApplyContext = Access & {
  progress: Progress;
  request: SyncRequest;
  predecessors: (object: KubeObject) => Predecessors;
  /** Why an object may not be written, if it may not. */
  objection?: (ref: ObjectRef) => string | undefined;
  /** The object to send for a target, given what is live. */
  adjust?: (target: Target, live: KubeObject) => Promise<KubeObject>;
  /** Whether to apply a target again is known to change nothing, so that it need not be sent. */
  isSettled?: (target: Target, live: KubeObject) => boolean;
  onWritten?: (target: Target, live: KubeObject) => void;
};

export type SyncContext = ApplyContext &
  Supervisor & {
    /** With `attempt`, this tells the hooks of one run from those of another. */
    startedAt: string;
    attempt: number;
    revision: string;
    waveDelay: number;
    health: (object: KubeObject) => Promise<Health | undefined>;
    /** Who declares what, as far as that is known without asking. */
    claims: Claims;
    /** The evidence for deleting, gathered afresh. */
    evidence: () => Promise<Evidence>;
  };
