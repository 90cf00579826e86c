let () = Steps.run ignore
