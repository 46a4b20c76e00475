lanewise_library(expr
  SOURCES apply.cc builtins.cc compiler.cc fold.cc graph.cc lexer.cc lower.cc parser.cc
          pass_builder.cc plan.cc powers.cc reductions.cc registers.cc resolve.cc source.cc
          typer.cc window.cc composites.cc
  PUBLIC lanewise::base lanewise::ops absl::flat_hash_map absl::hash absl::int128)
