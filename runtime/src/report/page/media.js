
// Images, audio and PDFs. Their bytes are in the page, and a text names one by a label, as in `[image 3f….png]`.

const LABEL = /\[(?:image|audio|PDF) ([0-9a-f]{32}\.[a-z3]{3,4})\]/g;
const ABSENCES = { no_room: "left out, to keep this page small", missing: "its file was not in the store" };

const filesByName = new Map([data, ...records].flatMap((line) => line.files ?? []).map((file) => [file.name, file]));
const namesIn = (labels) => [...labels.matchAll(LABEL)].map(([, name]) => name);

function addressOfFile(file) {
  if (!file.address) {
    const text = atob(file.base64);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    file.address = URL.createObjectURL(new Blob([bytes], { type: file.mime_type }));
  }
  return file.address;
}

const image = (file, kind = "img") => Object.assign(make(kind), { src: addressOfFile(file), alt: file.caption });

function player(file) {
  if (file.kind === "audio") return Object.assign(make("audio"), { src: addressOfFile(file), controls: true });
  if (file.kind === "pdf") return Object.assign(make("iframe"), { src: addressOfFile(file), title: file.caption });
  const element = image(file);
  element.addEventListener("click", () => element.classList.toggle("enlarged"));
  return element;
}

function figure(name) {
  const file = filesByName.get(name);
  if (!file?.base64) {
    const cause = ABSENCES[file?.left_out ?? "no_room"];
    return make("figure.media", make("p.notice.doubt", `Not shown: ${cause}. `, make("code", name)), file && make("figcaption.quiet", file.caption));
  }
  const save = Object.assign(link(addressOfFile(file), "Save"), { download: name });
  return make("figure.media", make("figcaption.quiet", `${file.caption}. `, save), player(file));
}

// The files that a text labels, and then whatever else it says.
function figures(labels) {
  const rest = labels.replace(LABEL, "").trim();
  return make("div.files", namesIn(labels).map(figure), rest && prose(rest));
}
