# Quarto's settings for the decks. As a website they share one copy of reveal.js.
project:
  type: website
  resources: ["*.js"]
website:
  search: false
lang: en-GB
format:
  revealjs:
    width: 1280
    height: 720
    margin: 0.05
    auto-stretch: false
    slide-number: c/t
    history: false
    html-math-method: mathml
    css: [views.css, slides.css]
    include-after-body:
      text: |
        <link rel="icon" href="data:,">
        <script defer src="explorers.js"></script>
        <script defer src="maths.js"></script>
        <script defer src="slides.js"></script>
