import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { integer, type Json, stringifyJson } from "../base/json.ts";
import { readJson } from "../base/json-extent.ts";
import { timestamp } from "../base/time.ts";
import type { Scalar } from "./fields.ts";

/** How a value that is no message of the table stands in JSON and in protobuf. */
type Codec = {
  /** What it must be, for an error. */
  expected: string;
  fits(value: Json): boolean;
  wireType: WireType;
  write(writer: BinaryWriter, value: Json): void;
  /** An empty time, and an empty raw value, are no value. */
  read(reader: BinaryReader): Json | undefined;
};

const { Varint, LengthDelimited } = WireType;

const isText = (value: Json): boolean => typeof value === "string";

const isInteger =
  (bits: number) =>
  (value: Json): boolean =>
    (typeof value === "bigint" || Number.isInteger(value)) &&
    BigInt.asIntN(bits, BigInt(value as number)) === BigInt(value as number);

const readInteger = (reader: BinaryReader): number | bigint => integer(BigInt(reader.int64()));

/** A small message of Kubernetes's, whose fields are numbers or bytes, in the order of their numbers from 1. */
function packed(
  parts: (value: Json) => (number | Uint8Array)[],
  whole: (parts: (number | Uint8Array | undefined)[]) => Json | undefined,
): Pick<Codec, "wireType" | "write" | "read"> {
  return {
    wireType: LengthDelimited,
    write(writer, value) {
      const inner = new BinaryWriter();
      for (const [i, part] of parts(value).entries()) {
        if (typeof part === "number") inner.tag(i + 1, Varint).int64(part);
        else inner.tag(i + 1, LengthDelimited).bytes(part);
      }
      writer.bytes(inner.finish());
    },
    read(reader) {
      const [inner, found] = [new BinaryReader(reader.bytes()), new Map<number, number | Uint8Array>()];
      while (inner.pos < inner.len) {
        const [number, wireType] = inner.tag();
        found.set(number, wireType === Varint ? Number(inner.int64()) : inner.bytes());
      }
      return whole([1, 2, 3].map((number) => found.get(number)));
    },
  };
}

const textOf = (part: number | Uint8Array | undefined): string =>
  part instanceof Uint8Array ? Buffer.from(part).toString() : "";

function time(print: (seconds: number, nanoseconds: number) => string): Codec {
  return {
    expected: "a time such as 2026-01-31T12:00:00Z",
    fits: (value) => typeof value === "string" && /^\d{4}-/.test(value) && !Number.isNaN(Date.parse(value)),
    ...packed(
      (value) => {
        const fraction = /\.(\d{1,9})/.exec(String(value))?.[1] ?? "";
        return value === null ? [] : [Math.floor(Date.parse(String(value)) / 1000), Number(fraction.padEnd(9, "0"))];
      },
      ([seconds, nanoseconds = 0]) => (seconds === undefined ? undefined : print(Number(seconds), Number(nanoseconds))),
    ),
  };
}

export const SCALARS: Record<Scalar, Codec> = {
  string: {
    expected: "a string",
    fits: isText,
    wireType: LengthDelimited,
    write: (writer, value) => writer.string(String(value)),
    read: (reader) => reader.string(),
  },
  bytes: {
    expected: "base64",
    fits: (value) => typeof value === "string" && /^[\w+/=\s-]*$/.test(value),
    wireType: LengthDelimited,
    write: (writer, value) => writer.bytes(Buffer.from(String(value), "base64")),
    read: (reader) => Buffer.from(reader.bytes()).toString("base64"),
  },
  bool: {
    expected: "true or false",
    fits: (value) => typeof value === "boolean",
    wireType: Varint,
    write: (writer, value) => writer.bool(value === true),
    read: (reader) => reader.bool(),
  },
  int32: {
    expected: "a whole number of at most 32 bits",
    fits: isInteger(32),
    wireType: Varint,
    write: (writer, value) => writer.int32(Number(value)),
    read: (reader) => reader.int32(),
  },
  int64: {
    expected: "a whole number",
    fits: isInteger(64),
    wireType: Varint,
    write: (writer, value) => writer.int64(value as number),
    read: readInteger,
  },
  time: time((seconds) => timestamp(seconds * 1000)),
  microTime: time((seconds, nanoseconds) =>
    timestamp(seconds * 1000).replace("Z", `.${String(Math.floor(nanoseconds / 1000)).padStart(6, "0")}Z`),
  ),
  raw: {
    expected: "JSON",
    fits: () => true,
    ...packed(
      (value) => [Buffer.from(stringifyJson(value))],
      ([bytes]) => (textOf(bytes) ? readJson(textOf(bytes), "a raw value") : undefined),
    ),
  },
  intOrString: {
    expected: "a whole number or a string",
    fits: (value) => isText(value) || isInteger(32)(value),
    ...packed(
      (value) => (typeof value === "string" ? [1, 0, Buffer.from(value)] : [0, Number(value)]),
      ([type, number = 0, text]) => (type === 1 ? textOf(text) : Number(number)),
    ),
  },
};
