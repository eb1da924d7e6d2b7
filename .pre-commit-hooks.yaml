- id: unsee
  name: unsee
  description: Stop pictures and clips that give away a credential, a card number or a location.
  entry: unsee check
  args: [--only, "credential,card-number,location"]
  language: python
  additional_dependencies: [".[text]"]
  files: (?i)\.(jpe?g|jpe|jfif|mpo|a?png|webp|avifs?|tiff?|gif|bmp|hei[cf]|hif|mp4|m4v|mov|mkv|webm|pdf)$
  require_serial: true  # unsee spreads the files over the cores itself
