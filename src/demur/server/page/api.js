// Calls to the server, whose failures come back as plain sentences.
export async function send(path, body, signal) {
  const isFile = body instanceof Blob;
  const options = body === undefined ? {} : {
    method: "POST",
    headers: isFile ? {} : { "Content-Type": "application/json" },
    body: isFile ? body : JSON.stringify(body),
  };
  const response = await fetch(path, { ...options, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is demur still running?");
  });
  if (response.ok) return response;
  const reason = await response.json().then((reply) => reply.error, () => null);
  const message = reason ?? `The server cannot be reached just now (status ${response.status}). Try again.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export async function call(path, body, signal) {
  const response = await send(path, body, signal);
  return response.json().catch((error) => {
    throw signal?.aborted ? error : new Error("Something other than demur answered. Check the address.");
  });
}
