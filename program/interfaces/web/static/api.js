// Calls to the server. A failure is an Error whose `kind` names a text of the page.

const given = location.hash.match(/^#token=(.+)/);
if (given) {
  sessionStorage.token = given[1];
  history.replaceState(null, "", location.pathname);
}

function failure(kind, message = "") {
  return Object.assign(new Error(message), { kind });
}

export async function call(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw failure("offline");
  });
  if (response.ok) return response;
  if ([401, 413, 429].includes(response.status)) throw failure(response.status);
  throw failure("error", (await response.json().catch(() => ({}))).error);
}

export async function ask(body, signal, onStage) {
  const response = await call("ask/stream", body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw failure("error", event.error);
      if (event.answer) return event.answer;
      onStage(event.stage);
    }
  }
  throw failure("offline");
}

export async function download(sql, format) {
  const response = await call("export", { sql, format });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = response.headers.get("Content-Disposition").split('"')[1];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
