/** `NAME.log` keeps everything else about its trial in `NAME.trial`. */
export function trialFolderOf(logPath: string): string {
  return `${logPath.replace(/\.log$/i, "")}.trial`;
}
