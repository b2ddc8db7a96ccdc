// Just enough of the protobuf wire format to talk to Trace Processor, so tests need no packages.

const VARINT = 0;
const BYTES = 2;

function varint(value) {
  const low = value % 128;
  return value < 128 ? [low] : [low + 128, ...varint((value - low) / 128)];
}

/** Encodes `{fieldNumber: value}`. A value is a number, text, bytes or another such object. */
export function encode(message) {
  const parts = Object.entries(message).flatMap(([field, value]) => {
    if (typeof value === 'number') {
      return [Buffer.from([...varint(field * 8 + VARINT), ...varint(value)])];
    }
    const isLeaf = typeof value === 'string' || value instanceof Uint8Array;
    const bytes = isLeaf ? Buffer.from(value) : encode(value);
    return [Buffer.from([...varint(field * 8 + BYTES), ...varint(bytes.length)]), bytes];
  });
  return Buffer.concat(parts);
}

export class Reader {
  offset = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  take(length) {
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }

  integer() {
    const length = this.bytes.subarray(this.offset).findIndex((byte) => byte < 128) + 1;
    const bytes = this.take(length);
    const bits = bytes.reduceRight((high, byte) => high * 128n + BigInt(byte % 128), 0n);
    return Number(BigInt.asIntN(64, bits));
  }
}

/** The length-delimited values at a path of field numbers, in each of the messages. */
export function select(messages, field, ...rest) {
  const found = [];
  for (const message of messages) {
    const reader = new Reader(message);
    while (reader.offset < message.length) {
      const tag = reader.integer();
      const number = reader.integer();
      if (tag % 8 === BYTES) {
        const value = reader.take(number);
        if (tag >> 3 === field) found.push(value);
      } else if (tag % 8 !== VARINT) {
        throw new Error(`unexpected wire type in tag ${tag}`);
      }
    }
  }
  return rest.length === 0 ? found : select(found, ...rest);
}
