/** How the base takes the place of an installed copy of itself, which an agent must not see. */
export interface StandIn {
  /** Where its copies are installed. Left out, it is asked about any copy that no other language claims. */
  places?: RegExp;
  /** The file or folder of the source that does the job of the copy with this name. */
  counterpart(name: string, folders: string[], files: ReadonlySet<string>): string | undefined;
  /** A package keeps its own dependencies in `folder`, beside `manifest`. */
  dependencies?: { manifest: string; folder: string };
}
