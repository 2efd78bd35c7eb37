// Parses standard input as UTF-8.
#include <iostream>
#include <string>

#include "tinyxml.h"

int main() {
  std::string text;
  std::getline(std::cin, text, '\0');
  TiXmlDocument document;
  document.Parse(text.c_str(), nullptr, TIXML_ENCODING_UTF8);
  const TiXmlElement* root = document.RootElement();
  if (root && root->GetText()) std::cout << "text=" << root->GetText() << '\n';
  std::cout << "CHECKED " << document.ErrorDesc() << '\n';
}
