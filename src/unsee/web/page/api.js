// The OpenAPI description as a page.

const spec = await (await fetch("/openapi.json")).json();
const main = document.getElementById("routes");

function add(parent, tag, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

function table(headings, rows) {
  const element = add(main, "table");
  for (const cells of [headings, ...rows]) {
    const row = add(element, "tr");
    for (const cell of cells) add(row, cells === headings ? "th" : "td", cell);
  }
}

function fields(reply) {
  const name = reply.content?.["application/json"]?.schema.$ref?.split("/").pop();
  return name ? `JSON: ${Object.keys(spec.components.schemas[name].properties).join(", ")}` : "";
}

add(main, "p", spec.info.description);
add(main, "pre", `curl --fail --data-binary @photo.jpg '${location.origin}/v1/hide?kinds=codes' -o safe.jpg`);
for (const [path, methods] of Object.entries(spec.paths)) {
  for (const [method, route] of Object.entries(methods)) {
    add(main, "h2", `${method.toUpperCase()} ${path}`);
    add(main, "p", route.description);
    if (route.parameters) table(["Option", "Meaning"], route.parameters.map((p) => [p.name, p.description]));
    const replies = Object.entries(route.responses);
    table(["Status", "Meaning", "Body"], replies.map(([status, r]) => [status, r.description, fields(r)]));
  }
}
