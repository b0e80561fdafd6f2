#pragma once

#include <string>

#include "base/io/files.hpp"

namespace restep {

// A socket that a program reaches by its name, since a launcher may close the descriptors that it inherits. The name is
// in Linux's abstract namespace, so there is no file to leave behind.
class Listener {
 public:
  // SOCK_STREAM or SOCK_SEQPACKET.
  explicit Listener(int type);

  int descriptor() const { return socket_.get(); }
  // Without the null character that begins it.
  const std::string& name() const { return name_; }
  // It doesn't wait, and takes only this user's processes. The descriptor is negative if none was calling.
  Descriptor accept() const;

 private:
  Descriptor socket_;
  std::string name_;
};

}  // namespace restep
