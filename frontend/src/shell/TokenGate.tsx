import { type ReactNode, useEffect, useState } from "react";
import { api, http, queryClient, UNAUTHORIZED } from "@/api/client";
import { TextField } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Problem } from "@/ui/Notice";

/** The link from `bakeoff token` carries the token in its fragment, which reaches no log. */
export async function logInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  // If it is refused, so is the next request, which brings up the prompt.
  await http.POST("/api/login", { body: { token } }).catch(() => null);
}

export function TokenGate({ children }: { children: ReactNode }) {
  const [locked, setLocked] = useState(false);
  useEffect(() => {
    const lock = () => setLocked(true);
    // Pasting the link into a tab that is already open changes only the fragment.
    const followLink = () => location.hash.startsWith("#token=") && location.reload();
    addEventListener(UNAUTHORIZED, lock);
    addEventListener("hashchange", followLink);
    return () => {
      removeEventListener(UNAUTHORIZED, lock);
      removeEventListener("hashchange", followLink);
    };
  }, []);
  return locked ? <TokenPrompt onAccepted={() => setLocked(false)} /> : children;
}

function TokenPrompt({ onAccepted }: { onAccepted: () => void }) {
  const [token, setToken] = useState("");
  const logIn = api.useMutation("post", "/api/login", {
    onSuccess() {
      queryClient.removeQueries();
      onAccepted();
    },
  });
  return (
    <main className="token-prompt">
      <Form className="card" onSubmit={() => logIn.mutate({ body: { token: token.trim() } })}>
        <img src="/logo.svg" alt="" width={36} height={36} />
        <h1>This server needs its token</h1>
        <p className="muted">
          Run <code>bakeoff token</code> on the server to see it.
        </p>
        <TextField
          label="Token"
          type="password"
          autoComplete="current-password"
          required
          autoFocus
          value={token}
          onChange={setToken}
        />
        <Problem error={logIn.error} />
        <button type="submit" className="button primary" disabled={logIn.isPending}>
          Log in
        </button>
      </Form>
    </main>
  );
}
