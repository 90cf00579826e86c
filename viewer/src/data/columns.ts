// Reads the columns that src/report/page/columns.cpp writes: zigzag varints, gzipped, in base64.

export class ColumnReader {
  private offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** Fills `column` with the next numbers. */
  read<Column extends Int32Array | Float64Array | Uint8Array>(column: Column): Column {
    const bytes = this.bytes;
    let offset = this.offset;
    for (let i = 0; i < column.length; i++) {
      let byte = bytes[offset++];
      const negative = byte & 1;
      let value = (byte & 0x7f) >> 1;
      // Shifts would stop at 32 bits.
      for (let scale = 64; byte >= 0x80; scale *= 128) {
        byte = bytes[offset++];
        value += (byte & 0x7f) * scale;
      }
      column[i] = negative ? -value - 1 : value;
    }
    this.offset = offset;
    return column;
  }

  /** For a column that holds each number's difference from the one before. */
  readRunning<Column extends Int32Array | Float64Array>(column: Column): Column {
    this.read(column);
    for (let i = 1; i < column.length; i++) column[i] += column[i - 1];
    return column;
  }
}

export async function unpackColumns(base64: string): Promise<ColumnReader> {
  const binary = atob(base64);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new ColumnReader(new Uint8Array(await new Response(stream).arrayBuffer()));
}
