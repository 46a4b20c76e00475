# Writes each of HEADERS, relative to ROOT, into OUTPUT as LANEWISE_HEADER(name, text).
file(WRITE ${OUTPUT} "")
foreach(header IN LISTS HEADERS)
  file(READ ${ROOT}/${header} text)
  file(APPEND ${OUTPUT} "LANEWISE_HEADER(\"${header}\", R\"header(${text})header\")\n")
endforeach()
