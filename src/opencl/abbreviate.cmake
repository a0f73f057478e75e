# abbreviate(TEXT RESULT) gives C that holds ASCII text in a little over half of its size:
#   words        the 128 that save the most
#   abbreviated  the text, with the byte 128 + N in place of word N
# In both, @ ends a string: each word, and each part of the text.
function(abbreviate text result)
  # These three would divide or join the items of a list.
  string(ASCII 1 semicolon)
  string(ASCII 2 open)
  string(ASCII 3 close)
  string(REPLACE ";" ${semicolon} text "${text}")
  string(REPLACE "[" ${open} text "${text}")
  string(REPLACE "]" ${close} text "${text}")

  # A word is a name with what usually surrounds it, or all that lies between two names.
  string(REGEX MATCHALL "(const |#)?[A-Za-z0-9_]+\\(?|[^A-Za-z0-9_@]+|@" words "${text}")
  foreach(word IN LISTS words)
    string(MD5 key "${word}")
    string(LENGTH "${word}" length)
    if(NOT DEFINED saving_${key})
      list(APPEND keys ${key})
      set(word_${key} "${word}")
      math(EXPR saving_${key} "2000000 - ${length}") # seven digits always, so that they sort as text
    endif()
    math(EXPR saving_${key} "${saving_${key}} + ${length} - 1")
  endforeach()
  foreach(key IN LISTS keys)
    list(APPEND ranking ${saving_${key}}${key})
  endforeach()
  list(SORT ranking ORDER DESCENDING)
  list(SUBLIST ranking 0 128 ranking)

  set(code 128)
  foreach(entry IN LISTS ranking)
    string(SUBSTRING ${entry} 7 -1 key)
    string(APPEND chosen "${word_${key}}@")
    math(EXPR octal "${code} / 64 * 100 + ${code} / 8 % 8 * 10 + ${code} % 8")
    set(word_${key} "`${octal}")
    math(EXPR code "${code} + 1")
  endforeach()
  foreach(word IN LISTS words)
    string(MD5 key "${word}")
    string(APPEND abbreviated "${word_${key}}")
  endforeach()

  foreach(name chosen abbreviated)
    string(REGEX REPLACE "([\"?])" "\\\\\\1" text "${${name}}")
    string(REPLACE "\n" "\\n" text "${text}")
    string(REPLACE "`" "\\" text "${text}")
    string(REPLACE ${semicolon} ";" text "${text}")
    string(REPLACE ${open} "[" text "${text}")
    string(REPLACE ${close} "]" ${name} "${text}")
  endforeach()
  set(${result} "static const char words[] = \"${chosen}\";
static const char abbreviated[] = \"${abbreviated}\";\n" PARENT_SCOPE)
endfunction()
