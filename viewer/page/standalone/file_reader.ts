// Reads ranges of the user's files, in a worker. Each read of a Blob is a trip to another process, so
// small reads are served from blocks.

declare class FileReaderSync { readAsArrayBuffer(blob: Blob): ArrayBuffer }

const BLOCK_SIZE = 256 << 10;
const MAX_BLOCKS = 64;
const MAX_READ = 16 << 20;

const reader = new FileReaderSync();

export function readBlob(blob: Blob): Uint8Array {
  return new Uint8Array(reader.readAsArrayBuffer(blob));
}

export class BlockReader {
  private readonly blocks = new Map<string, Uint8Array>(); // the last used comes last

  constructor(private readonly files: Blob[]) {}

  /** False if the file has changed or gone since it was picked. */
  read(number: number, offset: number, out: Uint8Array): boolean {
    try {
      for (let done = 0; done < out.length;) {
        const piece = this.pieceAt(number, offset + done, out.length - done);
        if (piece.length === 0)
          return false;
        out.set(piece, done);
        done += piece.length;
      }
      return true;
    } catch {
      return false;
    }
  }

  /** As many of `size` bytes as one read gives. */
  private pieceAt(number: number, offset: number, size: number): Uint8Array {
    const file = this.files[number] ?? new Blob();
    const start = offset - offset % BLOCK_SIZE;
    const key = `${number} ${start}`;
    if (size >= BLOCK_SIZE && !this.blocks.has(key))
      return readBlob(file.slice(offset, offset + Math.min(size, MAX_READ)));
    const block = this.blocks.get(key) ??
      readBlob(file.size <= BLOCK_SIZE ? file : file.slice(start, start + BLOCK_SIZE));
    this.blocks.delete(key);
    this.blocks.set(key, block);
    const [oldest = ""] = this.blocks.keys();
    if (this.blocks.size > MAX_BLOCKS)
      this.blocks.delete(oldest);
    return block.subarray(offset - start, offset - start + size);
  }
}
