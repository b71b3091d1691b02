/** The books that wait on the pickup shelf, as `{ title, member }`. The screen starts empty each morning. */
const pickups = [];

export async function handle(request) {
  const route = `${request.method} ${request.url.split("?")[0]}`;
  if (route === "GET /") return { status: 200, body: "Front desk\n" };
  if (route === "GET /pickups")
    return { status: 200, body: pickups.map(({ title, member }) => `${title} for ${member}\n`).join("") };
  return { status: 404, body: "Not found.\n" };
}
