export function Fold({ title, text }: { title: string; text: string | null | undefined }) {
  if (!text) return null;
  return (
    <details className="small">
      <summary>{title}</summary>
      <pre dir="auto">{text}</pre>
    </details>
  );
}
