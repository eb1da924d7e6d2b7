// The OpenAPI description as a page, with a form that tries a request.

import { byId, control, element, setText } from "./dom.js";

const spec = await (await fetch("/openapi.json")).json();

/** @param {string[]} headings @param {string[][]} rows */
function table(headings, rows) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells)));
}

/** @param {Record<string, {description: string}>} named */
const described = (named) => Object.entries(named).map(([name, one]) => [name, one.description]);

for (const [path, methods] of Object.entries(spec.paths)) {
  for (const [method, route] of Object.entries(methods)) {
    /** @type {{name: string, description: string}[]} */
    const parameters = route.parameters ?? [];
    const options = parameters.map(({ name, description }) => [name, description]);
    const replies = Object.entries(route.responses).map(([status, reply]) => {
      const name = reply.content?.["application/json"]?.schema.$ref?.split("/").pop();
      const fields = Object.keys(spec.components.schemas[name]?.properties ?? {}).join(", ");
      return [status, reply.description, fields && `JSON: ${fields}`];
    });
    byId("routes").append(
      element("h2", {}, `${method.toUpperCase()} ${path}`),
      element("p", {}, route.description),
      options.length ? table(["Option", "Meaning"], options) : "",
      table(["Status", "Meaning", "Body"], replies),
    );
  }
}
const isLocked = Boolean(spec.components.securitySchemes);
const curl = `curl --fail ${isLocked ? '-H "Authorization: Bearer $UNSEE_TOKEN" ' : ""}`;
setText(byId("about"), spec.info.description);
setText(
  byId("examples"),
  `${curl}--data-binary @photo.jpg '${location.origin}/v1/hide?kinds=codes' -o safe.jpg\n` +
    `${curl}-F file=@photo.jpg -F 'match=Jane Roe' ${location.origin}/v1/hide -o safe.jpg`,
);
setText(byId("needs"), `This server needs ${isLocked ? "a" : "no"} token.`);
byId("locked").hidden = !isLocked;
byId("region").append(
  table(["Field", "Meaning"], described(spec.components.schemas.Region.properties)),
);

async function tried() {
  const body = new FormData();
  const file = /** @type {FileList} */ (control("file").files)[0];
  for (const line of control("options")
    .value.split("\n")
    .filter((one) => one.trim())) {
    const [name, ...rest] = line.split("=");
    body.append(name.trim(), rest.join("=").trim());
  }
  body.append("file", file, "file");
  const token = control("token").value.trim();
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const reply = await fetch(control("route").value, { method: "POST", headers, body });
  const blob = await reply.blob();
  if (blob.type.includes("json")) return `Status ${reply.status}\n${await blob.text()}`;
  const [href, download] = [
    URL.createObjectURL(blob),
    file.name.replace(/(\.[^.]*)?$/, ".unsee$&"),
  ];
  Object.assign(byId("result"), { href, download, hidden: false });
  Object.assign(byId("picture"), { src: href, hidden: !blob.type.startsWith("image/") });
  return `Status ${reply.status}\nX-Unsee-Regions: ${reply.headers.get("X-Unsee-Regions")}`;
}

byId("trial").onsubmit = async (event) => {
  event.preventDefault();
  byId("result").hidden = byId("picture").hidden = true;
  Object.assign(byId("answer"), { hidden: false, textContent: "Working…" });
  setText(byId("answer"), await tried().catch(() => "The request could not be sent."));
};
