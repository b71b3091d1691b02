/** The paths that a static host would try for a request, the exact one first. */
export function spellingsOf(path: string): string[] {
  const bare = path.replace(/\/(index\.html?)?$/, "");
  return [...new Set([path, `${bare}/`, bare, `${bare}.html`])];
}
