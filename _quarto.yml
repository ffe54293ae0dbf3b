website:
  search: {location: navbar, type: overlay}
  page-navigation: true
  favicon: site/icon.svg
  image: site/front_page.png
  open-graph: true
  navbar:
    logo: site/icon.svg
    logo-alt: The front page
    left:
      - {text: Lessons, href: index.ipynb}
      - {text: Guides, href: guide/install.ipynb}
      - {text: Reference, href: api/index.ipynb}
  sidebar:
    - id: lessons
      title: Lessons
      contents:
        - {text: The course, href: index.ipynb}
        - {section: Counting, contents: [01_tasks.ipynb, 02_tokens.ipynb, 03_one_hot.ipynb, 04_bag_of_words.ipynb, 05_subjects.ipynb, 06_ngrams.ipynb, 07_language_models.ipynb]}
        - {section: Neural networks, contents: [07b_pytorch.ipynb, 08_convnets.ipynb, 09_rnn.ipynb, 10_lstm.ipynb, 11_word2vec.ipynb]}
        - {section: Attention and its uses, contents: [12_attention.ipynb, 13_self_attention.ipynb, 14_transformers.ipynb, 15_generation.ipynb, 16_translation.ipynb, 17_pretrained.ipynb, 18_summarization.ipynb, 19_your_own_data.ipynb]}
        - {section: Large language models, contents: [20_search.ipynb, 21_chat_models.ipynb, 22_retrieval_augmented.ipynb, 23_fine_tuning.ipynb, 24_preferences.ipynb, 25_fast_inference.ipynb]}
    - id: guides
      title: Guides
      contents:
        - guide/install.ipynb
        - guide/assignments.ipynb
        - guide/glossary.ipynb
        - guide/teaching.ipynb
        - guide/grading.ipynb
        - guide/own_data.ipynb
        - guide/search.ipynb
        - guide/scaling.ipynb
        - guide/benchmarks.ipynb
        - guide/architecture.ipynb
    - id: reference
      title: Reference
      collapse-level: 2
      contents:
        - {text: Public names, href: api/index.ipynb}
        - section: The library's source
          contents:
            - {section: Corpora, contents: [auto: "api/corpora/*.ipynb"]}
            - {section: Reading files, contents: [auto: "api/files/*.ipynb"]}
            - {section: Tokens and counts, contents: [auto: "api/text/*.ipynb"]}
            - {section: Classifiers, contents: [auto: "api/classify/*.ipynb"]}
            - {section: Word vectors, contents: [auto: "api/embed/*.ipynb"]}
            - {section: Language models, contents: [auto: "api/generate/*.ipynb"]}
            - {section: Decoding, contents: [auto: "api/decoding/*.ipynb"]}
            - {section: Search, contents: [auto: "api/search/*.ipynb"]}
            - {section: Translators, contents: [auto: "api/translate/*.ipynb"]}
            - {section: Summarizers, contents: [auto: "api/summaries/*.ipynb"]}
            - {section: Pretrained models, contents: [auto: "api/hub/*.ipynb", auto: "api/hub/families/*.ipynb"]}
            - {section: Parts of models, contents: [auto: "api/models/*.ipynb"]}
            - {section: Training, contents: [auto: "api/training/*.ipynb"]}
            - {section: Compiled loops, contents: [auto: "api/kernels/*.ipynb"]}
            - {section: Saving and loading, contents: [auto: "api/storage/*.ipynb"]}
            - {section: Shared parts, contents: [auto: "api/base/*.ipynb"]}
            - {section: Commands, contents: [api/cli.ipynb, auto: "api/commands/*.ipynb"]}
        - section: The lessons' supports
          contents:
            - {section: Views and plots, contents: [auto: "api/display/*.ipynb"]}
            - {section: Teaching, contents: [auto: "api/teaching/*.ipynb"]}
            - {section: Grading, contents: [auto: "api/grading/*.ipynb"]}
            - {section: Lesson by lesson, contents: [auto: "lessons/**/*.ipynb"]}

lang: en-GB
format-links: false
format:
  html:
    theme:  # most named themes load fonts from another site
      light: [default, site/light.scss]
      dark: [default, site/dark.scss]
    respect-user-color-scheme: true
    highlight-style: a11y
    html-math-method: mathml
    toc: true
    grid: {sidebar-width: 250px, body-width: 880px, margin-width: 220px}
    css: [site/views.css, site/style.css]
    include-after-body: site/scripts.html
