site_name: unsee
site_description: Take visual secrets out of pictures, PDFs and video, and measure what still leaks.
strict: true
use_directory_urls: false  # so that the site can be read from a folder
exclude_docs: |
  *.py
  __pycache__/

theme:
  name: material
  font: false  # the site loads nothing from other hosts
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks:
  - docs/hooks.py

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            filters: ["!^_"]
            members_order: source
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_overloads: false
            show_root_heading: true
            show_source: false

nav:
  - Start:
      - index.md
      - start.md
      - install.md
      - glossary.md
  - Guides:
      - guides/screenshot.md
      - guides/pdf.md
      - guides/checking.md
      - guides/video.md
      - guides/dashcam.md
      - guides/data-set.md
      - guides/review-page.md
      - guides/python.md
      - guides/teaching.md
      - guides/attribute.md
      - guides/auditing.md
      - guides/training-in-python.md
      - guides/own-detector.md
  - How it works:
      - how/protection.md
      - how/pipeline.md
      - how/decoys.md
      - how/training.md
      - how/audits.md
      - how/least-distortion.md
      - how/raval.md
      - benchmarks.md
  - Reference:
      - reference/commands.md
      - reference/check.md
      - reference/kinds.md
      - reference/formats.md
      - reference/pdf.md
      - reference/video.md
      - reference/batches.md
      - reference/server.md
      - reference/train.md
      - reference/audit.md
      - reference/sweep.md
      - reference/picture-sets.md
      - reference/regions.md
      - reference/filter-files.md
      - reference/python.md
