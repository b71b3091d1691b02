const parcels = [
  { to: "Oslo", grams: 900 },
  { to: "Lima", grams: 200 },
];

// Like many servers, it passes over a parameter that it does not know.
require("node:http")
  .createServer((request, response) => {
    const isSorted = new URL(request.url, "http://api").searchParams.get("sort_by") === "weight";
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(isSorted ? parcels.toSorted((a, b) => a.grams - b.grams) : parcels));
  })
  .listen(process.env.PORT, "127.0.0.1");
