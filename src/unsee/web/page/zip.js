// A ZIP file without compression, since pictures are compressed already.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let value = byte;
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});
const UTF_8 = 0x800;
const EARLIEST_DATE = 0x21;

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let sum = -1;
  for (let at = 0; at < bytes.length; at++) sum = (sum >>> 8) ^ CRC_TABLE[(sum ^ bytes[at]) & 255];
  return ~sum;
}

const shorts = (/** @type {number[]} */ ...values) => Uint16Array.from(values);
const longs = (/** @type {number[]} */ ...values) => Uint32Array.from(values);

/** @param {[string, Blob][]} files */
export async function zipped(files) {
  /** @type {BlobPart[][]} */
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const [text, blob] of files) {
    const name = new TextEncoder().encode(text);
    const sum = crc32(new Uint8Array(await blob.arrayBuffer()));
    const header = [
      shorts(20, UTF_8, 0, 0, EARLIEST_DATE),
      longs(sum, blob.size, blob.size),
      shorts(name.length, 0),
    ];
    bodies.push(longs(0x04034b50), ...header, name, blob);
    directory.push(
      longs(0x02014b50),
      shorts(20),
      ...header,
      shorts(0, 0, 0),
      longs(0, offset),
      name,
    );
    offset += 30 + name.length + blob.size;
  }
  if (offset >= 2 ** 32) throw new Error("Together they are over 4 GiB. Download them one by one.");
  const index = new Blob(directory);
  const end = [shorts(0, 0, files.length, files.length), longs(index.size, offset), shorts(0)];
  return new Blob([...bodies, index, longs(0x06054b50), ...end], { type: "application/zip" });
}
