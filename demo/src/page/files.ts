// Files coming into the page, and leaving it.

import { element, make } from './dom.js';
import { enqueue } from './tasks.js';

type Taker = (files: File[]) => unknown;

const LINK_LIFETIME_MS = 60_000;

function inOrder(files: readonly File[]): File[] {
  return files.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}

export function renamed(file: File, name: string): File {
  return new File([file], name, { type: file.type });
}

/** Files are named by their paths, because a folder's name may say which camera took them. */
async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.name.startsWith('.')) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [renamed(file, entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

export function onChosen(selector: string, take: Taker): void {
  const input = element<HTMLInputElement>(selector);
  input.addEventListener('change', () => {
    const files = inOrder([...(input.files ?? [])]);
    // Otherwise choosing the same files again would be no change.
    input.value = '';
    if (files.length > 0) enqueue('Opening', () => take(files));
  });
}

/** Files or folders, dropped anywhere on the page while a tab shows. */
export function onDropped(tab: HTMLElement, take: Taker): void {
  const isMeant = ({ dataTransfer }: DragEvent): boolean => !tab.hidden && !!dataTransfer?.types.includes('Files');
  addEventListener('dragover', (event) => isMeant(event) && event.preventDefault());
  addEventListener('drop', (event) => {
    if (!isMeant(event)) return;
    event.preventDefault();
    const found = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesUnder(entry) : (item.getAsFile() ?? []);
    });
    enqueue('Opening', async () => take(inOrder((await Promise.all(found)).flat())));
  });
}

export function download(name: string, contents: Blob | Uint8Array | string): void {
  const href = URL.createObjectURL(new Blob([contents as BlobPart]));
  make('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFETIME_MS);
}

export function pngOf(canvas: HTMLCanvasElement): Promise<Blob> {
  return new Promise((resolve) => canvas.toBlob((blob) => resolve(blob as Blob)));
}
