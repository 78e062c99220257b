// Lays out a Document (blocks.py). Its strings are shown as text and never evaluated.
#let doc = json(bytes(sys.inputs.document))
#let unprintable = sys.inputs.unprintable

#let (ink, muted, rule, sunken) = ("#171b24", "#586174", "#dfe3e9", "#f4f5f8").map(rgb)
#let tones = (good: "#146c37", warn: "#8a4b06", bad: "#b4232a", plain: "#4338ca")
#let (part-colours, entrant-colours) = json(bytes(sys.inputs.colours)).map(each => each.map(rgb))
#let colour(entrant) = entrant-colours.at(calc.rem(entrant, entrant-colours.len()))

#let body-width = 176mm
#let shaded-width = 19.5mm

#set document(title: doc.title + ": " + doc.footer)
#set text(font: json(bytes(sys.inputs.fonts)), size: 9.5pt, fill: ink, hyphenate: false)
#set par(leading: 0.6em, spacing: 0.9em)
#set list(marker: text(muted)[•], spacing: 0.95em)
#set block(spacing: 11pt)
#set page(
  paper: "a4",
  margin: (x: (210mm - body-width) / 2, top: 18mm, bottom: 20mm),
  footer: context text(7.5pt, muted)[
    #doc.footer #h(1fr) #counter(page).display("1 of 1", both: true)
  ],
)
#show heading: it => block(above: 22pt, below: 9pt, sticky: true, text(12.5pt, it.body))

// A long name may break after its punctuation, and an endless word anywhere.
#let breakable(string) = string.replace(
  regex("[!-~]{24,}"),
  word => word.text.matches(regex("[^/@,:\\\\-]{1,20}[/@,:\\\\-]?|.")).map(m => m.text).join("\u{1}"),
).split("\u{1}").map(piece => [#piece]).join(box())
// A heading of a narrow column breaks between its words, and inside one that is still too wide.
#let fitted(string, width) = context string.split(regex("[_ ]+")).map(word => {
  if measure(word).width <= width { word } else { word.clusters().map(piece => [#piece]).join(box()) }
}).join(" ")
#let prose(string) = {
  let commands = string.matches(regex("`bakeoff [\\w -]+`"))
  let at = 0
  for command in commands {
    breakable(string.slice(at, command.start))
    text(font: "DejaVu Sans Mono", size: 0.9em, command.text.trim("`"))
    at = command.end
  }
  breakable(string.slice(at))
}
#let small(body) = text(8pt, muted, body)
#let caption(body) = block(sticky: true, below: 8pt, text(9pt, weight: "bold", body))
#let dot(fill) = box(circle(radius: 2.6pt, fill: fill), baseline: 0pt)
#let named(fill, body) = grid(columns: (9pt, auto), align: top + left, move(dy: 0.5pt, dot(fill)), body)
#let key(items) = small(items.map(((fill, name)) => [#dot(fill)~#breakable(name)]).join(h(10pt) + " "))

#let show-table(it) = {
  if it.title != "" { v(4pt); caption(breakable(it.title)) }
  set text(8pt, number-width: "tabular")
  set par(leading: 0.5em)
  let shaded = it.rows.first().shades.len() > 0
  let cell(row, n, string) = {
    let shade = row.shades.at(n, default: none)
    let body = if row.tone != none and n == it.headings.len() - 1 {
      text(7pt, rgb(tones.at(row.tone)), weight: "bold", breakable(string))
    } else if n in it.words { breakable(string) } else {
      let (figure, ..bounds) = string.replace(" ", "\u{a0}").split("\u{a0}(")
      box(figure + bounds.map(rest => text(7pt, muted, weight: "regular", "\u{a0}(" + rest)).join())
    }
    if n == it.words.first() and row.entrant != none { body = named(colour(row.entrant), body) }
    let fill = if shade != none { part-colours.at(1).lighten(100% - shade * 80%) } else if row.strong { sunken }
    table.cell(fill: fill, breakable: false, text(weight: if row.strong { "bold" } else { "regular" }, body))
  }
  let count = it.headings.len()
  let laid-out(words-width, gap) = table(
    columns: range(count).map(n => if n == it.words.first() { words-width } else if shaded { shaded-width } else { auto }),
    align: (n, y) => (if n in it.words { left } else if shaded { center } else { right })
      + (if y == 0 { bottom } else { horizon }),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + muted } else { 0.4pt + rule }),
    inset: (n, _) => (
      left: if shaded or n == 0 { 3pt } else if n == 1 and 1 in it.words { 6pt } else { gap },
      right: 3pt,
      y: 5pt,
    ),
    table.header(..it.headings.map(name => text(7.5pt, muted, if shaded { fitted(name, shaded-width - 6pt) } else { breakable(name) }))),
    ..it.rows.map(row => row.cells.enumerate().map(((n, string)) => cell(row, n, string))).flatten(),
  )
  context {
    // Width that short names leave over goes between the columns.
    let spare = calc.max(body-width - measure(laid-out(auto, 8pt)).width - 12pt, 0pt)
    let body = laid-out(1fr, 8pt + calc.min(spare / count, 36pt))
    if measure(body, width: body-width).height < 85mm { block(breakable: false, body) } else {
      // A tall table may break, but starts only where its first few rows fit.
      block(breakable: false, height: 35mm, below: 0pt)
      v(-35mm)
      block(above: 0pt, body)
    }
  }
  if it.meanings.len() > 0 {
    block(above: 8pt, text(7.5pt, muted, it.meanings.map(((name, said)) => [*#name:*~#said]).join(h(4pt) + " ")))
  }
}

#let show-facts(it) = block(breakable: false, text(8.5pt, grid(
  columns: (26mm, 1fr),
  row-gutter: 9pt,
  ..it.pairs.map(((title, string)) => (text(muted, title), prose(string))).flatten(),
)))

#let quoted(string) = {
  set text(lang: "ja") if string.contains(regex("[\\p{Hiragana}\\p{Katakana}]"))
  for line in string.split("\n") {
    let first = line.find(regex("\\p{L}"))
    let leftward = first != none and first.contains(regex("[\\p{Arabic}\\p{Hebrew}\\p{Thaana}\\p{Syriac}]"))
    set text(dir: if leftward { rtl } else { ltr })
    set par(leading: 0.75em)
    block(width: 100%, spacing: 0.75em, par(breakable(line)))
  }
}

// A system prompt can be longer than a page.
#let is-long(it) = it.parts.any(((_, string)) => string.len() > 2000 or string.split("\n").len() > 20)

#let show-quote(it) = block(breakable: is-long(it), width: 100%, stroke: 0.5pt + rule, radius: 4pt, inset: 9pt, {
  set text(8.5pt)
  grid(columns: (1fr, auto), gutter: 10pt, named(colour(it.entrant), strong(breakable(it.title))), small(it.grade))
  grid(
    columns: (16mm, 1fr),
    row-gutter: 9pt,
    ..it.parts.map(((title, string)) => (text(muted, title), quoted(string))).flatten(),
  )
})

#let show-bars(it) = block(breakable: it.bars.len() > 14, above: 16pt, {
  caption(it.title)
  set text(8pt, number-width: "tabular")
  set par(leading: 0.45em)
  let track(bar) = image(bytes(bar.svg), width: 100%, height: 9pt, fit: "stretch")
  let long = it.bars.any(bar => bar.name.len() > 22)
  grid(
    columns: (if long { 68mm } else { 34mm }, 1fr, 17mm),
    align: (left + horizon, horizon, right + horizon),
    column-gutter: 6pt,
    row-gutter: if long { 8pt } else { 6pt },
    ..it.bars.map(bar => (breakable(bar.name), track(bar), bar.label)).flatten(),
    ..if it.legend.len() > 0 { ([], key(part-colours.zip(it.legend))) },
  )
})

#let show-plots(it) = block(breakable: false, above: 16pt, {
  let plots = it.plots.map(plot => caption(plot.title) + image(bytes(plot.svg), width: 100%))
  grid(columns: (1fr,) * if plots.len() == 1 { 1 } else { 3 }, gutter: 10pt, ..plots)
  let items = it.legend.map(((entrant, name)) => named(colour(entrant), breakable(name)))
  let long = it.legend.any(((_, name)) => name.len() > 26)
  pad(left: 34pt, small(grid(columns: (1fr,) * if long { 2 } else { 4 }, gutter: 6pt, ..items)))
})

#let show-bullets(it) = text(8.5pt, list(..it.items.map(prose)))
#let renderers = (
  table: show-table, facts: show-facts, bullets: show-bullets,
  quote: show-quote, bars: show-bars, plots: show-plots,
)

#text(22pt, weight: "bold", doc.title)
#block(above: 10pt, text(9pt, muted, breakable(doc.facts.join("  ·  "))))

#let tone = rgb(tones.at(doc.tone))
#block(width: 100%, above: 16pt, fill: tone.lighten(93%), stroke: (left: 3pt + tone), inset: 13pt, {
  text(8.5pt, tone, weight: "bold", tracking: 0.4pt, upper(doc.badge))
  block(text(if doc.sentence.len() > 200 { 11pt } else { 13.5pt }, weight: "bold", prose(doc.sentence)))
  for detail in doc.details { block(spacing: 8pt, text(9pt, prose(detail))) }
})

#if doc.tiles.len() > 0 {
  heading(breakable(doc.subject))
  grid(columns: (1fr,) * doc.tiles.len(), gutter: 7pt, ..doc.tiles.map(tile => block(
    width: 100%, fill: sunken, radius: 4pt, inset: (x: 8pt, y: 9pt),
    stack(spacing: 7pt, small(tile.title), text(16pt, weight: "bold", tile.value), text(7.5pt, muted, tile.note)),
  )))
}

= Skipped or in doubt
#let caveats = doc.caveats + if unprintable != "" {
  ("This machine has no font for some characters (" + unprintable + "), which show as boxes. "
    + "Install the Noto fonts and export again.",)
}
#if caveats.len() == 0 { text(8.5pt)[Nothing was skipped, and no figure has a warning.] }
#show-bullets((items: caveats))

#for section in doc.sections {
  heading(section.title)
  if section.intro != "" { block(sticky: true, below: 8pt, text(8.5pt, muted, section.intro)) }
  for it in section.blocks { renderers.at(it.kind)(it) }
}
