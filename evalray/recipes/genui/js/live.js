// The page around a live form. It alone can reach the server: the form in its frame can only send it a message.
const frame = document.querySelector("iframe");
const note = document.querySelector("p");

async function relay({ source, data }) {
  if (source !== frame.contentWindow) return;
  const submitted = typeof data?.submission === "string" && navigator.userActivation?.hasBeenActive !== false;
  if (!submitted && typeof data?.failure !== "string") return;
  removeEventListener("message", relay);
  frame.remove();
  const body = JSON.stringify(submitted ? { submission: data.submission } : { failure: data.failure });
  const reply = await fetch(`/end${location.search}`, { method: "POST", body }).catch(() => null);
  if (!reply?.ok) note.textContent = "Nothing was sent: the program that asked is no longer waiting.";
  else if (submitted) note.textContent = "Your answers were sent. You can close this tab.";
  else note.textContent = "This form does not work. You can close this tab.";
}

addEventListener("message", relay);
frame.src = "FORM_PATH";
