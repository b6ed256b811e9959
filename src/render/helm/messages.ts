/** Helm's error, less the warnings before it and the layers that it passed through. */
export function causeOf(stderr: string): string {
  // All that Helm knows of a plugin's failure is that there was one. The plugin's own words come before.
  const start = /plugin "[^"]*" exited with error/.test(stderr) ? 0 : stderr.search(/^Error: /m);
  return stderr
    .slice(Math.max(start, 0))
    .replace(/plugin &\{.{0,2000}? failed to invoke: /, "")
    .replace(/^Error: /m, "")
    .replace(/(?<!\s)\s*Use --debug flag to render out invalid YAML\s*/, "")
    .replace("failed to parse -:", "helm.values:")
    .replace(/(cannot unmarshal yaml document|error reading yaml document|error converting YAML to JSON): /g, "");
}
