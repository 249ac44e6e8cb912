// Reads ranges of the user's files, in a worker. Each read of a Blob is a trip to another process, so
// small reads are served from blocks, and small files are read several at once.

declare class FileReaderSync { readAsArrayBuffer(blob: Blob): ArrayBuffer }

const BLOCK_SIZE = 256 << 10;
const FILES_AT_ONCE = 32;
const MAX_CACHED = 16 << 20;
const MAX_READ = 16 << 20;

const reader = new FileReaderSync();

export function readBlob(blob: Blob): Uint8Array {
  return new Uint8Array(reader.readAsArrayBuffer(blob));
}

export class BlockReader {
  private readonly blocks = new Map<string, Uint8Array>(); // the last used comes last
  private cachedSize = 0;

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
      (file.size <= BLOCK_SIZE ? this.readWithNext(number) : readBlob(file.slice(start, start + BLOCK_SIZE)));
    this.keep(key, block);
    return block.subarray(offset - start, offset - start + size);
  }

  /** Reads a small file, and keeps the small ones that follow it. */
  private readWithNext(number: number): Uint8Array {
    const next = this.files.slice(number, number + FILES_AT_ONCE);
    const end = next.findIndex(({ size }, i) => size > BLOCK_SIZE || this.blocks.has(`${number + i} 0`));
    const [own = new Blob(), ...others] = end < 0 ? next : next.slice(0, end);
    try {
      const all = readBlob(new Blob([own, ...others]));
      let at = own.size;
      others.forEach(({ size }, i) => { this.keep(`${number + 1 + i} 0`, all.slice(at, at += size)); });
      return all.slice(0, own.size);
    } catch {
      return readBlob(own); // the fault may be another's
    }
  }

  private keep(key: string, block: Uint8Array): void {
    this.cachedSize += this.blocks.delete(key) ? 0 : block.length;
    this.blocks.set(key, block);
    for (const [oldest, { length }] of this.blocks) {
      if (this.cachedSize <= MAX_CACHED)
        break;
      this.blocks.delete(oldest);
      this.cachedSize -= length;
    }
  }
}
