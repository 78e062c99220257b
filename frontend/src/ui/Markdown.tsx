import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import "./Markdown.css";

// A model's text must fetch nothing and lead nowhere: an image or a link is spelled out instead.
// react-markdown itself shows raw HTML as text.
const INERT: Components = {
  img: ({ alt, src }) => <span className="muted">{`[image: ${alt} (${src})]`}</span>,
  a: ({ children, href }) => (
    <>
      {children}
      {href && href !== children && <span className="muted"> ({href})</span>}
    </>
  ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
  // An answer's headings are no part of the page's outline.
  ...Object.fromEntries(
    ["h1", "h2", "h3", "h4", "h5", "h6"].map((tag) => [
      tag,
      ({ children }: { children: React.ReactNode }) => (
        <p>
          <strong>{children}</strong>
        </p>
      ),
    ]),
  ),
};

// Parsing is recursive and worse than linear on what a looping model writes, such as `>>>>`.
const tooHardToParse = (text: string) => text.length > 30_000 || /(?:[>*_[+-]\s?){200}/.test(text);

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown" dir="auto">
      {tooHardToParse(text) ? (
        <p>{text}</p>
      ) : (
        <ReactMarkdown remarkPlugins={[remarkGfm]} components={INERT}>
          {text}
        </ReactMarkdown>
      )}
    </div>
  );
});
